// One ripple adder serves both directions, as p - q is ~(~p + q). The last step of each lies behind
// the register, where it sees no glitches. Between blocks the inputs and the clock rest.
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

  logic [15:0] a, b, k, mixed, p, q, sum, rotated_y, rotated_x;
  logic        undo;
  assign {undo, a, b, k} = in_valid ? {decrypt, x, y, key} : 49'd0;
  assign mixed = a ^ b;
  assign p     = undo ? a ~^ k : {a[6:0], a[15:7]};
  assign q     = undo ? {mixed[1:0], mixed[15:2]} : b;
  assign sum   = ripple(p, q, 1'b0);

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic block_clk;
  assign block_clk = clk || !in_valid;

  logic [15:0] x_q, x_n_q;
  always_ff @(posedge block_clk) x_n_q <= ~(undo ? ~sum : sum ^ k);
  assign x_q = ~x_n_q;

  logic [15:0] y_q;
  logic        undo_q;
  always_ff @(posedge block_clk) {undo_q, y_q} <= {undo, q};

  assign rotated_x = {x_q[8:0], x_q[15:9]};
  assign rotated_y = {y_q[13:0], y_q[15:14]};
  assign new_x     = undo_q ? rotated_x : x_q;
  assign new_y     = undo_q ? y_q : rotated_y ^ x_q;

  // Clocked only when it changes.
  logic valid_clk;
  assign valid_clk = clk || !(rst || in_valid != out_valid);
  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;
endmodule
