// Samples never move: each is written once into a ring of latches, and more latches remember how
// each pair compares. The median passes through a last rank in the next half cycle.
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
  logic [7:0]  held, picked, median_l;
  logic [4:0]  writes, lower;
  logic [2:0]  next_q;
  logic        open, sample_clk;

  // A reset writes 0 to every slot.
  assign held       = in_valid && !rst ? sample : 8'd0;
  assign open       = !clk && (in_valid || rst);
  assign sample_clk = !open;

  always_ff @(posedge sample_clk) next_q <= rst || next_q[2] ? 3'd0 : next_q + 3'd1;

  for (genvar i = 0; i < 5; i++) begin : g_slot
    logic [7:0] value_l;
    logic       slot_open;

    assign writes[i] = rst || (i == 4 ? next_q[2] : i == 0 ? next_q == 3'd0 : next_q[1:0] == 2'(i));
    assign slot_open = open && writes[i];
    always_latch if (slot_open) value_l = held;
    assign window[8*i+:8] = value_l;
    assign lower[i]       = less(held, value_l);

    for (genvar j = 0; j < i; j++) begin : g_pair
      logic order_l, pair_open;
      assign pair_open = open && (writes[i] || writes[j]);
      always_latch if (pair_open) order_l = writes[i] ? lower[j] : !lower[i];
      assign below[4*i+j]   = order_l;
      assign below[4*j+i-1] = !order_l;
    end
  end

  always @* begin
    picked = 8'd0;
    for (int i = 0; i < 5; i++) picked = picked | window[8*i+:8] & {8{two_of(below[4*i+:4])}};
  end

  always_ff @(posedge sample_clk) median_l <= picked;
  assign median = median_l;

  // Clocked only when it changes.
  logic valid_clk;
  assign valid_clk = clk || !(rst || in_valid != out_valid);
  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;
endmodule
