// Compresses the three terms to two and adds those with a prefix tree. A clock gate keeps the
// enable out of that path, and the leak has flops of its own. The tree costs area.
module exponential_smoother (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [9:0] sample,
  output logic       out_valid,
  output logic [9:0] smoothed
);
  // A parallel-prefix adder.
  function automatic logic [13:0] add(input logic [13:0] p, q);
    logic [13:0] make, pass;
    make = p & q;
    pass = p | q;
    for (int span = 1; span < 14; span *= 2) begin
      make = make | pass & make << span;
      pass = pass & pass << span;
    end
    add = p ^ q ^ make << 1;
  endfunction

  logic [13:0] a, b, c, sums, carries, state_d;
  logic [9:0]  leak_q;

  logic sample_en_l, sample_clk;
  always_latch if (!clk) sample_en_l = in_valid || rst;
  assign sample_clk = clk & sample_en_l;

  logic [13:0] state_q, state_n_q;
  always_ff @(posedge sample_clk) state_n_q <= ~state_d;
  assign state_q = ~state_n_q;
  always_ff @(posedge sample_clk) leak_q <= ~state_d[13:4];

  assign a = state_q;
  assign b = 14'(sample);
  assign c = {4'hf, leak_q};
  assign sums    = a ^ (b ^ c);
  assign carries = (a & c | b & (a | c)) << 1 | 14'd1;
  assign state_d = rst ? 14'd0 : add(sums, carries);
  assign smoothed = state_q[13:4];

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
endmodule
