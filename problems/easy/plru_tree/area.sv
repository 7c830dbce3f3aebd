// Each node is a latch, and a tree of gates opens the four on the touched path while the clock is
// low. Four more latches hold the victim meanwhile. The enables have half a cycle.
module plru_tree (
  input  logic       clk,
  input  logic       rst,
  input  logic       touch,
  input  logic [3:0] way,
  output logic [3:0] victim
);
  logic [15:1] upper;
  logic [3:0]  high, low, found;

  // A reset takes both ways at every node.
  assign high = way | {4{rst}};
  assign low  = ~way | {4{rst}};

  // An enable settles while the clock is high, so it can gate the low phase without a glitch.
  // Node n has the children 2n and 2n + 1.
  for (genvar n = 1; n < 16; n++) begin : g_node
    localparam int Bit = 4 - $clog2(n + 1);
    logic open, lower_l;

    if (n == 1) assign open = !clk && (touch || rst);
    else assign open = g_node[n/2].open && (n % 2 == 1 ? high[Bit+1] : low[Bit+1]);

    always_latch if (open) lower_l = high[Bit];
    assign upper[n] = !lower_l;
  end

  logic [3:0] path;  // the quarter that holds the victim, one-hot
  logic [1:0] leaves;

  assign found[3] = upper[1];
  assign found[2] = upper[1] ? upper[3] : upper[2];
  assign path     = {{2{upper[1]}} & {upper[3], !upper[3]}, {2{!upper[1]}} & {upper[2], !upper[2]}};
  assign found[1] = !(|(path & ~upper[7:4]));
  assign leaves   = {|(path & ~{upper[15], upper[13], upper[11], upper[9]}),
                     |(path & ~{upper[14], upper[12], upper[10], upper[8]})};
  assign found[0] = !leaves[found[1]];

  always_latch if (!g_node[1].open) victim = found;
endmodule
