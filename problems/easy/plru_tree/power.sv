// A tree of OR gates clocks only the four nodes on the touched path, and `way` is masked between
// touches. The victim is found from the leaves up, where few selectors move at a time. The enables
// have half a cycle.
module plru_tree (
  input  logic       clk,
  input  logic       rst,
  input  logic       touch,
  input  logic [3:0] way,
  output logic [3:0] victim
);
  logic [15:1] upper;
  logic [3:0]  away, toward, leaves;
  logic [1:0]  lower_half, upper_half;

  assign away   = ~way & {4{touch && !rst}};
  assign toward = way & {4{touch && !rst}};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  // Node n has the children 2n and 2n + 1.
  for (genvar n = 1; n < 16; n++) begin : g_node
    localparam int Bit = 4 - $clog2(n + 1);
    logic node_clk, upper_q;

    if (n == 1) assign node_clk = clk || !(touch || rst);
    else assign node_clk = g_node[n/2].node_clk || (n % 2 == 1 ? away[Bit+1] : toward[Bit+1]);

    always_ff @(posedge node_clk) upper_q <= away[Bit];
    assign upper[n] = upper_q;
  end

  for (genvar n = 4; n < 8; n++) assign leaves[n-4] = upper[n] ? upper[2*n+1] : upper[2*n];
  assign lower_half = upper[2] ? {upper[5], leaves[1]} : {upper[4], leaves[0]};
  assign upper_half = upper[3] ? {upper[7], leaves[3]} : {upper[6], leaves[2]};
  assign victim     = upper[1] ? {1'b1, upper[3], upper_half} : {1'b0, upper[2], lower_half};
endmodule
