// The top few bits nearly always decide, so the rest of the comparator is held still unless they
// are equal. While idle, the adder sees constants and the results' clock stops. It takes more
// gates.
module branch_unit (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  input  logic [2:0]        funct3,
  input  logic [31:0]       rs1,
  input  logic [31:0]       rs2,
  input  logic [11:0]       pc,
  input  logic signed [7:0] offset,
  output logic              out_valid,
  output logic              taken,
  output logic [11:0]       next_pc
);
  localparam int LOW = 27;

  function automatic [11:0] ripple(input [11:0] p, input [11:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < 12; i++) begin
      ripple[i] = ((p[i] | q[i]) & ~(p[i] & q[i])) ^ carry;
      carry = p[i] & q[i] | (p[i] | q[i]) & ~(p[i] & q[i]) & carry;
    end
  endfunction

  logic [31:0] a, b;
  logic        close, less, holds;
  assign {a[31:LOW], b[31:LOW]} = in_valid ? {rs1[31:LOW], rs2[31:LOW]} : '0;
  assign close = in_valid && a[31:LOW] == b[31:LOW];
  assign a[LOW-1:0] = close ? rs1[LOW-1:0] : '0;
  assign b[LOW-1:0] = close ? rs2[LOW-1:0] : '0;

  always @* begin
    less = 1'b0;
    for (int i = 0; i < 31; i++) less = !a[i] && b[i] || (!a[i] || b[i]) && less;
    if (a[31] != b[31]) less = b[31] == funct3[1];
  end
  assign holds = in_valid && funct3[0] != (funct3[2] ? less : close && a == b);

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic branch_clk;
  assign branch_clk = clk || !in_valid;

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge branch_clk) begin
    taken   <= holds;
    next_pc <= ripple(pc & {12{in_valid}}, holds ? {{3{offset[7]}}, offset, 1'b0} : 12'd4, 1'b0);
  end
endmodule
