// The previous sample is stored inverted, so its reset is a NAND and the subtractor a plain ripple
// adder. Both registers stop between samples. The adder switches whenever `sample` does.
module delta_encoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [11:0] sample,
  output logic        out_valid,
  output logic [11:0] code
);
  logic [11:0] previous_n_q, delta, delta_q, carry;

  assign carry[0] = 1'b1;
  for (genvar i = 0; i < 12; i++) begin : g_bit
    logic both, odd;

    assign both     = sample[i] && previous_n_q[i];
    assign odd      = (sample[i] || previous_n_q[i]) && !both;
    assign delta[i] = (odd || carry[i]) && !(odd && carry[i]);
    if (i < 11) assign carry[i+1] = both || odd && carry[i];
  end

  // The low bits of `delta_q` are stored inverted, which saves gates.
  assign code = {~delta_q[10:0], 1'b0} ^ {12{delta_q[11]}};

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic shift_clk;
  assign shift_clk = clk || !(in_valid || rst);

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge shift_clk) begin
    previous_n_q <= ~sample | {12{rst}};
    delta_q      <= {delta[11], ~delta[10:0]};
  end
endmodule
