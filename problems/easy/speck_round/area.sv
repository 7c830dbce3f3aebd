// One ripple adder serves both directions, as p - q is ~(~p + q). Its second operand is also what
// the new y is made from. Selectors before and after the adder lengthen the path.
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
      ripple[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] && q[i] || (p[i] || q[i]) && carry;
    end
  endfunction

  logic [15:0] mixed, p, q, sum, forward_x, ahead, back;
  assign back  = {16{decrypt}};
  assign ahead = ~back;
  assign mixed = x ^ y;
  assign p = decrypt ? x ~^ key : {x[6:0], x[15:7]};
  assign q = decrypt ? {mixed[1:0], mixed[15:2]} : y;
  assign sum = ripple(p, q, 1'b0);
  assign forward_x = sum ^ key;

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge clk) begin
    new_x <= decrypt ? ~{sum[8:0], sum[15:9]} : forward_x;
    new_y <= decrypt ? q : {y[13:0], y[15:14]} ^ forward_x;
  end
endmodule
