// Samples go to two registers in turn, so each is written once. As odd - even is ~(even + ~odd),
// and inverting a difference changes only bit 0 of its code, one adder serves both orders.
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

  logic [11:0] even_q, odd_q, delta, taken;
  logic        turn_q;  // high if even_q is the newer
  assign delta = ripple(even_q, ~odd_q, turn_q);
  assign code = {delta[10:0], !turn_q} ^ {12{delta[11]}};
  assign taken = sample & {12{in_valid && !rst}};

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic any_clk;
  assign any_clk = clk || !(in_valid || rst);
  logic even_clk;
  assign even_clk = clk || !(in_valid && !turn_q);
  logic odd_clk;
  assign odd_clk = clk || !(in_valid && turn_q || rst);

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge any_clk) turn_q <= !rst && !turn_q;
  always_ff @(posedge even_clk) even_q <= taken;
  always_ff @(posedge odd_clk) odd_q <= taken;
endmodule
