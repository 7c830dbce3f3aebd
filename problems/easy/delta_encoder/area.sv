// The sample is held at zero while idle, and subtracted before the flops, so the sign is folded in
// without glitches. Both registers stop between samples; their gate has half a cycle.
module delta_encoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [11:0] sample,
  output logic        out_valid,
  output logic [11:0] code
);
  function automatic [11:0] ripple(input [11:0] p, input [11:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < 12; i++) begin
      ripple[i] = ((p[i] | q[i]) & ~(p[i] & q[i])) ^ carry;
      carry = p[i] & q[i] | (p[i] | q[i]) & ~(p[i] & q[i]) & carry;
    end
  endfunction

  logic [11:0] previous_q, delta_q, taken;
  assign taken = sample & {12{in_valid && !rst}};
  assign code = {delta_q[10:0], 1'b0} ^ {12{delta_q[11]}};

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic shift_clk;
  assign shift_clk = clk || !(in_valid || rst);

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge shift_clk) begin
    previous_q <= taken;
    delta_q    <= ripple(taken, ~previous_q, 1'b1);
  end
endmodule
