// One-hot pointers, flags for a head that is ready, and a matrix of which entry hides which from a
// query. Entries copy the inputs until they are live or complete. That takes many more flops.
module reorder_buffer (
  input  logic       clk,
  input  logic       rst,
  input  logic       alloc,
  input  logic [2:0] alloc_dest,
  output logic       alloc_ready,
  output logic [2:0] alloc_tag,
  input  logic       complete,
  input  logic [2:0] complete_tag,
  input  logic [7:0] complete_value,
  input  logic       complete_fault,
  input  logic       squash,
  input  logic [2:0] squash_tag,
  output logic       commit_valid,
  input  logic       commit_ready,
  output logic [2:0] commit_dest,
  output logic [7:0] commit_value,
  output logic       commit_fault,
  input  logic [2:0] query,
  output logic       found,
  output logic [2:0] found_tag
);
  logic [65:0] picked;
  logic [5:0]  live_q, live_query_q, live_write_q;  // copies, which share the load
  logic [5:0]  head_q, head_high_q, head_low_q;
  logic [5:0]  done_q, sound_q, faulty_q;
  logic [5:0]  good_q, bad_n_q, bad;                // the head, complete without or with a fault
  logic [5:0]  completed, target, killed, hits, youngest, follows, tail;
  logic [5:0]  retiring, leaving, advancing, surviving, new_sound, new_faulty;
  logic        clearing;

  function automatic logic [5:0] turn(input logic [5:0] slots);
    turn = {slots[4:0], slots[5]};
  endfunction

  assign completed = {6{complete}} & 6'(8'd1 << complete_tag);
  assign target    = {6{squash}} & 6'(8'd1 << squash_tag);

  for (genvar i = 0; i < 6; i++) begin : g_slot
    logic [7:0] value_q;
    logic [5:1] cuts, hidden;
    logic [2:0] dest_q;

    logic dest_en_l, dest_clk;
    always_latch if (!clk) dest_en_l = !live_write_q[i];
    assign dest_clk = clk & dest_en_l;

    logic value_en_l, value_clk;
    always_latch if (!clk) value_en_l = !done_q[i];
    assign value_clk = clk & value_en_l;

    always_ff @(posedge dest_clk) dest_q <= alloc_dest;
    always_ff @(posedge value_clk) value_q <= complete_value;

    for (genvar n = 1; n < 6; n++) begin : g_other
      // Span has the n tags from J up to the one before i.
      localparam int J = (i + 6 - n) % 6;
      localparam int Run = ((1 << n) - 1) << J;
      localparam logic [7:0] Span = 8'((Run | Run >> 6) & 63);

      // J is younger than i, and has the same destination.
      logic shadow_q;
      always_ff @(posedge clk) begin
        shadow_q <= live_write_q[J] ? live_write_q[i] && shadow_q : dest_q == alloc_dest;
      end

      assign cuts[n]   = head_q[J] && (squash && Span[squash_tag]);
      assign hidden[n] = shadow_q && live_query_q[J];
    end

    assign killed[i]        = |cuts;
    assign hits[i]          = live_query_q[i] && dest_q == query;
    assign youngest[i]      = hits[i] && hidden == 5'd0;
    assign picked[11*i+:11] = {dest_q, value_q} & {{5{head_high_q[i]}}, {6{head_low_q[i]}}};
  end

  assign found     = query != 3'd0 && hits != 6'd0;
  assign found_tag = {|youngest[5:4], |youngest[3:2], |(youngest & 6'b101010)};

  assign bad          = ~bad_n_q;
  assign commit_fault = |bad;
  assign commit_valid = |good_q || |bad;
  assign {commit_dest, commit_value} = (picked[0+:11] | picked[11+:11])
      | (picked[22+:11] | picked[33+:11]) | (picked[44+:11] | picked[55+:11]);

  assign follows     = turn(live_q) | head_q;
  assign tail        = ~live_q & follows;
  assign alloc_ready = !(&live_write_q);
  assign alloc_tag   = {|tail[5:4], |tail[3:2], |(tail & 6'b101010)};

  assign clearing   = rst || (commit_ready && |bad);
  assign retiring   = good_q & {6{commit_ready}};
  assign leaving    = (good_q | bad) & {6{commit_ready}};
  assign advancing  = turn(good_q & ({6{commit_ready}} & ~target));
  assign surviving  = ~killed & {6{!clearing}};
  assign new_sound  = (live_q & ~done_q) & (completed & {6{!complete_fault}});
  assign new_faulty = (live_q & ~done_q) & (completed & {6{complete_fault}});

  function automatic logic [5:0] next_live(input logic [5:0] live);
    next_live = surviving & ((live & ~retiring) | (~live & ({6{alloc}} & follows)));
  endfunction

  function automatic logic [5:0] next_head(input logic [5:0] head);
    next_head = 6'(clearing) | ({6{!rst}} & ((head & ~leaving) | turn(retiring)));
  endfunction

  function automatic logic [5:0] next_ready(input logic [5:0] ready, fresh, earlier);
    next_ready = {6{!rst}} & ((ready & {6{!commit_ready}}) | (fresh & (head_q | advancing))
                              | (live_q & earlier & advancing));
  endfunction

  always_ff @(posedge clk) begin
    live_q       <= next_live(live_q);
    live_query_q <= next_live(live_query_q);
    live_write_q <= next_live(live_write_q);
    head_q       <= next_head(head_q);
    head_high_q  <= next_head(head_high_q);
    head_low_q   <= next_head(head_low_q);
    done_q       <= live_q & (done_q | completed);
    sound_q      <= (live_q & sound_q) | new_sound;
    faulty_q     <= (live_q & faulty_q) | new_faulty;
    good_q       <= next_ready(good_q, new_sound, sound_q);
    bad_n_q      <= ~next_ready(bad, new_faulty, faulty_q);
  end
endmodule
