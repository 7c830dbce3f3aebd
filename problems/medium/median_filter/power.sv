// Samples never move: each is latched, compared, and then written once into a ring of latches. More
// latches remember how each pair compares. It takes a clock gate for each slot and each pair.
module median_filter (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] sample,
  output logic       out_valid,
  output logic [7:0] median
);
  function automatic logic two_of(input logic [3:0] v);
    two_of = !(^v) && v != 4'b0000 && v != 4'b1111;
  endfunction

  function automatic logic less(input logic [7:0] p, q);
    less = 1'b0;
    for (int i = 0; i < 8; i++) less = !p[i] && q[i] || (!p[i] || q[i]) && less;
  endfunction

  logic [39:0] window;
  logic [19:0] below;  // four bits for each slot, which say which of the others it is below
  logic [7:0]  held_l;
  logic [4:0]  writes, lower, laps;
  logic        take, rst_l, write_en_l, open;

  // A sample is taken while the clock is low, and written while it is next high. A reset writes 0
  // to every slot.
  assign take = !clk && (in_valid || rst);
  always_latch if (take) {rst_l, held_l} <= {rst, in_valid && !rst ? sample : 8'd0};

  always_latch if (!clk) write_en_l = in_valid || rst;
  assign open = clk & write_en_l;

  for (genvar i = 0; i < 5; i++) begin : g_slot
    logic [7:0] value_l;
    logic       slot_open, lap_q;

    // The slots' lap bits form a Johnson counter, of which only the bit that changes is clocked.
    assign writes[i] = rst_l || lap_q != (i == 0 ? !laps[4] : laps[(i+4)%5]);
    assign slot_open = open && writes[i];

    always_ff @(negedge slot_open) lap_q <= !rst_l && !lap_q;
    assign laps[i] = lap_q;

    always_latch if (slot_open) value_l = held_l;
    assign window[8*i+:8] = value_l;
    assign lower[i]       = less(held_l, value_l);

    for (genvar j = 0; j < i; j++) begin : g_pair
      logic order_l, pair_open;
      assign pair_open = open && (writes[i] || writes[j]);
      always_latch if (pair_open) order_l = writes[i] ? lower[j] : !lower[i];
      assign below[4*i+j]   = order_l;
      assign below[4*j+i-1] = !order_l;
    end
  end

  always @* begin
    median = 8'd0;
    for (int i = 0; i < 5; i++) median = median | window[8*i+:8] & {8{two_of(below[4*i+:4])}};
  end

  // Clocked only when it changes.
  logic valid_clk;
  assign valid_clk = clk || !(rst || in_valid != out_valid);
  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;
endmodule
