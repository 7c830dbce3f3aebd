// A pipeline: compare each pair of numbers in 4-bit pieces, combine the pieces, mask the two
// numbers that lose, and merge. The three numbers travel through three ranks of flops.
module median_of_three (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [11:0] a,
  input  logic [11:0] b,
  input  logic [11:0] c,
  output logic        out_valid,
  output logic [11:0] median
);
  // Ling's form, in which the AND with the top bit's `holds` is left to the piece above.
  function automatic [5:0] pieces(input [11:0] p, input [11:0] q);
    logic [11:0] wins, holds;
    wins  = ~p & q;
    holds = ~p | q;
    for (int i = 0; i < 3; i++) pieces[i] = |wins[4*i+2+:2] || &holds[4*i+1+:2] && |wins[4*i+:2];
    pieces[5:3] = {holds[11], &holds[10:7], &holds[6:3]};
  endfunction

  function automatic less(input [5:0] piece);
    less = piece[5] && (piece[2] || piece[4] && piece[1] || &piece[4:3] && piece[0]);
  endfunction

  logic [35:0] first_q, second_q, third_q;
  logic [17:0] pieces_q;
  logic [2:0]  order_q, take, valid_q;
  assign take = {order_q[2] == order_q[0], order_q[2] == order_q[1], order_q[1] == order_q[0]};
  assign out_valid = valid_q[2];
  logic [2:0] take_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [2:0] take_n_q;
  assign take_q = ~take_n_q;
  assign median = third_q[35:24] & {12{take_q[2]}} | third_q[23:12] & {12{take_q[1]}} |
      third_q[11:0] & {12{take_q[0]}};

  // The comparisons go round in a circle. They all agree only if the numbers are equal.
  always_ff @(posedge clk) begin
    valid_q  <= rst ? 3'd0 : {valid_q[1:0], in_valid};
    pieces_q <= {pieces(a, b), pieces(b, c), pieces(c, a)};
    first_q  <= {a, b, c};
    order_q  <= {less(pieces_q[17:12]), less(pieces_q[11:6]), less(pieces_q[5:0])};
    second_q <= first_q;
    third_q  <= second_q;
    take_n_q <= ~take;
  end
endmodule
