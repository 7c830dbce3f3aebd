// One ripple adder serves both directions, as p - q is ~(~p + q). The selectors before it also hold
// it still between blocks. The last step lies behind the register, where it sees no glitches.
module speck_round (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic        decrypt,
  input  logic [15:0] x,
  input  logic [15:0] y,
  input  logic [15:0] key,
  output logic        out_valid,
  output logic [15:0] new_x,
  output logic [15:0] new_y
);
  function automatic logic [15:0] ripple(input logic [15:0] p, q, input logic carry);
    for (int i = 0; i < 16; i++) begin
      logic one;
      one = (p[i] || q[i]) && !(p[i] && q[i]);
      ripple[i] = (one || carry) && !(one && carry);
      carry = p[i] && q[i] || one && carry;
    end
  endfunction

  logic [15:0] ahead, back, back_x_n, back_y_n, back_key_n, ahead_key_n, mixed, p_n, q_n, sum;

  assign back  = {16{in_valid && decrypt}};
  assign ahead = {16{in_valid && !decrypt}};

  // Each of these rests unless its direction is chosen.
  assign back_x_n    = ~(x & back);
  assign back_y_n    = ~(y & back);
  assign back_key_n  = ~(key & back);
  assign ahead_key_n = ~key & ahead;

  assign mixed = back_x_n ^ back_y_n;
  assign p_n   = ~(back & (back_x_n ~^ back_key_n) | ahead & {x[6:0], x[15:7]});
  assign q_n   = ~({mixed[1:0], mixed[15:2]} | ahead & y);
  assign sum   = ~ripple(p_n, q_n, 1'b1);

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic block_clk;
  assign block_clk = clk || !in_valid;

  logic [15:0] x_n_q, y_q;
  logic        back_q;
  always_ff @(posedge block_clk) begin
    x_n_q  <= sum ^ ahead_key_n;
    y_q    <= ~q_n;
    back_q <= decrypt;
  end

  assign new_x = ~(back_q ? {x_n_q[8:0], x_n_q[15:9]} : x_n_q);
  assign new_y = back_q ? y_q : {y_q[13:0], y_q[15:14]} ~^ x_n_q;

  // Clocked only when it changes.
  logic valid_clk;
  assign valid_clk = clk || !(rst || in_valid != out_valid);
  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;
endmodule
