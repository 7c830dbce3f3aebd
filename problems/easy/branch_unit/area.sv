// One comparator serves all six conditions, and one ripple adder both successors. The comparator
// ripples two bits at a time in Ling's form, whose terms also test for equality. Both are slow.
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
  function automatic [11:0] ripple(input [11:0] p, input [11:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < 12; i++) begin
      ripple[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] ^ q[i] ? carry : p[i];
    end
  endfunction

  logic [31:0] a, b, below, at_most;
  logic        less, holds;
  // For a signed comparison, the two top bits change places.
  assign a = {funct3[1] ? rs1[31] : rs2[31], rs1[30:0]};
  assign b = {funct3[1] ? rs2[31] : rs1[31], rs2[30:0]};
  assign below = ~a & b;
  assign at_most = ~a | b;

  always @* begin
    less = |below[1:0] && (below[1] || 1'b1);
    for (int i = 2; i < 32; i += 2) less = |below[i+:2] || &at_most[i-1+:2] && less;
    less &= at_most[31];
  end
  // Where `a` is nowhere above `b` and is not less, the two are equal.
  logic [14:0] pairs;
  for (genvar i = 0; i < 15; i++) assign pairs[i] = &at_most[2*i+1+:2];
  assign holds = funct3[0] ^ (funct3[2] ? less : !less && &{at_most[31], pairs, at_most[0]});

  always_ff @(posedge clk) begin
    out_valid <= in_valid && !rst;
    taken     <= holds;
    next_pc   <= ripple(pc, holds ? {{3{offset[7]}}, offset, 1'b0} : 12'd4, 1'b0);
  end
endmodule
