// The oldest entry has latches of its own, which drive the memory side. The others wait in a ring
// of three, whose free slots copy the inputs in every cycle. Enables have only half a cycle.
module store_buffer (
  input  logic        clk,
  input  logic        rst,
  input  logic        request,
  input  logic        write,
  input  logic [4:0]  address,
  input  logic [1:0]  strobes,
  input  logic [15:0] data,
  output logic        accepted,
  output logic [1:0]  found,
  output logic [7:0]  found_low,
  output logic [7:0]  found_high,
  output logic        mem_valid,
  input  logic        mem_ready,
  output logic [4:0]  mem_address,
  output logic [1:0]  mem_strobes,
  output logic [7:0]  mem_low,
  output logic [7:0]  mem_high
);
  // An entry is {address, has high, high, has low, low}.
  logic [68:0] ring;
  logic [22:0] oldest_l;
  logic [2:0]  valid_q, last, next, hit, has_low, has_high;
  logic [1:0]  last_q;
  logic        storing, adding, advance, oldest_hit;

  function automatic logic [22:0] pick(input logic [68:0] entries, input logic [2:0] slot);
    pick = '0;
    for (int i = 0; i < 3; i++) pick = pick | (entries[23*i+:23] & {23{slot[i]}});
  endfunction

  // The slot that the oldest entry came from, and the one after it.
  assign last = {last_q == 2'd0, last_q};
  assign next = {last[1:0], last[2]};

  assign storing  = request && write;
  assign adding   = storing && hit == '0;
  assign accepted = storing && (hit != '0 || !(&valid_q));
  assign advance  = rst || mem_ready || !mem_valid;

  assign {mem_address, mem_strobes[1], mem_high, mem_strobes[0], mem_low} = oldest_l;

  // Merging leaves at most one hit in the ring, so ages need no comparing.
  logic [2:0] low_from, high_from;
  assign oldest_hit = mem_valid && mem_address == address;
  assign low_from   = hit & has_low;
  assign high_from  = hit & has_high;
  assign found      = {2{request && !write}}
                    & ({|high_from, |low_from} | mem_strobes & {2{oldest_hit}});

  always @* begin
    found_low  = mem_low | {8{|low_from}};
    found_high = mem_high | {8{|high_from}};
    for (int i = 0; i < 3; i++) begin
      found_low  = found_low & (ring[23*i+:8] | {8{!low_from[i]}});
      found_high = found_high & (ring[23*i+9+:8] | {8{!high_from[i]}});
    end
  end

  // The ring is written while the clock is low, so a store can become the oldest at the next edge.
  for (genvar i = 0; i < 3; i++) begin : g_slot
    logic [8:0] low_l, high_l;
    logic [4:0] address_q;
    logic       fill_clk, low_open, high_open;

    assign hit[i]    = valid_q[i] && address_q == address;
    assign fill_clk  = clk || valid_q[i];
    assign low_open  = !clk && (!valid_q[i] || storing && hit[i] && strobes[0]);
    assign high_open = !clk && (!valid_q[i] || storing && hit[i] && strobes[1]);

    always_ff @(posedge fill_clk) address_q <= address;
    always_latch if (low_open) low_l <= {strobes[0], data[7:0]};
    always_latch if (high_open) high_l <= {strobes[1], data[15:8]};

    assign ring[23*i+:23]            = {address_q, high_l, low_l};
    assign {has_low[i], has_high[i]} = {low_l[8], high_l[8]};
  end

  logic advance_l, advance_clk;
  always_latch if (!clk) advance_l = advance;
  assign advance_clk = clk & advance_l;

  always_latch if (advance_clk) oldest_l <= pick(ring, last);

  // An empty ring may start anywhere, so it turns even when there is nothing to move.
  always_ff @(posedge advance_clk) begin
    last_q    <= rst ? 2'd0 : next[1:0];
    mem_valid <= !rst && (storing || valid_q != '0);
  end

  logic [2:0] tail;
  assign tail = {valid_q[1:0], valid_q[2]} | next;
  always_ff @(posedge clk) begin
    valid_q <= rst ? '0 : (valid_q | tail & {3{adding}}) & ~(next & {3{advance}});
  end
endmodule
