// One bit of `b` a cycle, lowest first, for the real part and then the imaginary. The accumulator
// starts with the half that rounds, and the last step drives the result. The source holds the
// operands.
module complex_multiplier (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic signed [5:0] a_re,
  input  logic signed [5:0] a_im,
  input  logic signed [5:0] b_re,
  input  logic signed [5:0] b_im,
  input  logic              conjugate,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [5:0] re,
  output logic signed [5:0] im
);
  function automatic logic [7:0] ripple(input logic [7:0] p, q, input logic carry);
    for (int i = 0; i < 8; i++) begin
      ripple[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] && q[i] || (p[i] ^ q[i]) && carry;
    end
  endfunction

  // Plus or minus a, or 0, with 32 added so that it is unsigned. A minus also needs a carry in.
  function automatic logic [7:0] term(input logic [5:0] a, input logic plus, minus);
    term = {2'd0, ((a | {6{minus}}) & ~(a & {6{!plus}})) ^ 6'h20};
  endfunction

  // The bit for a step of the Johnson counter.
  function automatic logic pick(input logic [5:0] bits, input logic [2:0] step);
    if (step[1]) pick = !step[2] ? bits[2] : step[0] ? bits[3] : bits[4];
    else pick = step[2] ? bits[5] : step[0] ? bits[1] : bits[0];
  endfunction

  logic [7:0] pair, total;
  logic [6:0] total_q;
  logic [2:0] step_q;
  logic       second_q, sticky_q, top, restart, re_bit, im_bit, re_minus, im_minus, fits, open;

  assign top       = step_q[2] && !step_q[1];
  assign out_valid = top && second_q;
  assign in_ready  = out_valid && out_ready;
  assign restart   = top || !in_valid;

  assign re_bit   = second_q ? pick(b_im, step_q) : pick(b_re, step_q);
  assign im_bit   = second_q ? pick(b_re, step_q) : pick(b_im, step_q);
  assign re_minus = re_bit && top != (second_q && conjugate);
  assign im_minus = im_bit && top != (!second_q && !conjugate);
  assign pair  = ripple(term(a_re, re_bit && !re_minus, re_minus),
      term(a_im, im_bit && !im_minus, im_minus), re_minus);
  assign total = ripple(pair, 8'(total_q), im_minus);

  // The result has 128 added. A tie has left only zeros below it, and goes to the even side.
  assign fits = total[7:5] == 3'b011 || total[7:5] == 3'b100;
  assign im   = {!total[7], fits ? {total[4:1], total[0] && sticky_q} : {5{total[7]}}};

  assign open = !clk && !second_q;
  always_latch if (open) re = im;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || !(!out_valid || out_ready || !in_valid);
  always_ff @(posedge step_clk) begin
    step_q   <= in_valid ? {step_q[1:0], !step_q[2]} : 3'd0;
    second_q <= in_valid && second_q != top;
    total_q  <= restart ? 7'd80 : total[7:1];
    sticky_q <= !restart && (sticky_q || total[0]);
  end
endmodule
