// A tree of OR gates clocks only the four nodes on the touched path, so the flops of a level share
// one data line and need no selector. The enables have half a cycle.
module plru_tree (
  input  logic       clk,
  input  logic       rst,
  input  logic       touch,
  input  logic [3:0] way,
  output logic [3:0] victim
);
  logic [15:1] upper;
  logic [3:0]  away, toward, others;

  assign away   = ~way & {4{!rst}};
  assign toward = way & {4{!rst}};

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

  assign victim[3] = upper[1];
  assign victim[2] = upper[1] ? upper[3] : upper[2];
  assign others    = ~(4'd1 << victim[3:2]);
  assign victim[1] = &(upper[7:4] | others);
  assign victim[0] = victim[1] ? &({upper[15], upper[13], upper[11], upper[9]} | others)
                               : &({upper[14], upper[12], upper[10], upper[8]} | others);
endmodule
