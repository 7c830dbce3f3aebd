// One-hot pointers, and two matrices: which entry is older than which, and which hides which from a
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
  logic [71:0] payloads;
  logic [35:0] older_q, hidden_q;
  logic [5:0]  live_q, free_q, done_q, doomed_q, head_q, others_q, tail, named, leaving, youngest;
  logic [5:0]  hits, killed, live_d, head_d, done_d;
  logic        squashing, clearing;

  assign named     = {6{squash}} & 6'(8'd1 << squash_tag);
  assign squashing = |(named & live_q);
  assign leaving   = head_q & done_q & live_q & {6{commit_ready}};
  assign clearing  = rst || (commit_ready && |(head_q & doomed_q & live_q));

  assign tail        = free_q & ({live_q[4:0], live_q[5]} | head_q);
  assign alloc_ready = !(&live_q);
  assign alloc_tag   = {|tail[5:4], |tail[3:2], tail[5] || tail[3] || tail[1]};

  assign commit_valid = |(head_q & done_q & live_q);
  assign found        = query != 3'd0 && |(hits & live_q);
  assign found_tag    = {|(hits[5:4] & youngest[5:4]), |(hits[3:2] & youngest[3:2]),
                         |(hits & youngest & 6'b101010)};

  for (genvar i = 0; i < 6; i++) begin : g_slot
    logic [8:0] result_q;
    logic [2:0] dest_q;

    logic dest_en_l, dest_clk;
    always_latch if (!clk) dest_en_l = free_q[i];
    assign dest_clk = clk & dest_en_l;

    logic result_en_l, result_clk;
    always_latch if (!clk) result_en_l = !done_q[i];
    assign result_clk = clk & result_en_l;

    always_ff @(posedge dest_clk) dest_q <= alloc_dest;
    always_ff @(posedge result_clk) result_q <= {complete_fault, complete_value};

    // Bit 6i + j of `older_q` says that j is older than i, and of `hidden_q` that j hides i.
    for (genvar j = 0; j < 6; j++) begin : g_other
      always_ff @(posedge clk) begin
        older_q[6*i+j]  <= i != j && live_q[j] && (free_q[i] || older_q[6*i+j]);
        hidden_q[6*i+j] <= i != j && live_q[i]
                        && (free_q[j] ? dest_q == alloc_dest : hidden_q[6*i+j]);
      end
    end

    always_ff @(posedge clk) doomed_q[i] <= done_d[i] && (done_q[i] ? result_q[8] : complete_fault);

    assign payloads[12*i+:12] = {dest_q, result_q};
    assign hits[i]            = dest_q == query;
    assign youngest[i]        = live_q[i] && (hidden_q[6*i+:6] & live_q) == 6'd0;
    assign killed[i]          = |(named & live_q & older_q[6*i+:6]);
  end

  always @* begin
    {commit_dest, commit_fault, commit_value} = '1;
    for (int i = 0; i < 6; i++) begin
      {commit_dest, commit_fault, commit_value} &= payloads[12*i+:12] | {12{others_q[i]}};
    end
  end

  assign live_d = clearing ? 6'd0
                : (live_q & ~killed & ~leaving) | (tail & {6{alloc && !squashing}});
  assign head_d = clearing ? 6'd1 : (head_q & ~leaving) | {leaving[4:0], leaving[5]};
  assign done_d = live_q & (done_q | ({6{complete}} & 6'(8'd1 << complete_tag)));

  always_ff @(posedge clk) begin
    live_q   <= live_d;
    free_q   <= ~live_d;
    head_q   <= head_d;
    others_q <= ~head_d;
    done_q   <= done_d;
  end
endmodule
