// One ripple chain adds, subtracts and compares, and with its carry held at 0 it gives the XOR.
// One funnel shifter goes either way. The carry crosses all 32 bits.
module alu (
  input  logic [3:0]  op,
  input  logic [31:0] a,
  input  logic [31:0] b,
  output logic [31:0] result
);
  // A funnel shifter. Its first level picks the direction, and gives zero unless there is a shift.
  // The two selects of a level are decoded apart, so that it maps to AND-OR gates.
  logic [46:0] by16;
  logic [38:0] by8;
  logic [34:0] by4;
  logic [32:0] by2;
  logic [31:0] shifted;
  logic [3:0]  far, near;
  logic        left, right, fill;

  assign left  = op[2:0] == 3'b001;
  assign right = op[2:0] == 3'b101;
  assign fill  = op[3] && op[0] && a[31];
  assign far   = (b[3:0] & {4{right}}) | (~b[3:0] & {4{left}});
  assign near  = (~b[3:0] & {4{right}}) | (b[3:0] & {4{left}});

  assign by16 = (47'(a) & {47{right && !b[4]}}) | (47'(a[31:16]) & {47{right && b[4]}})
              | ({a, 15'd0} & {47{left && !b[4]}}) | ({a[15:0], 31'd0} & {47{left && b[4]}})
              | {{15{fill}}, {16{fill && b[4]}}, 16'd0};
  assign by8     = (by16[46:8] | {39{near[3]}}) & (by16[38:0] | {39{far[3]}});
  assign by4     = (by8[38:4] & {35{far[2]}}) | (by8[34:0] & {35{near[2]}});
  assign by2     = (by4[34:2] | {33{near[1]}}) & (by4[32:0] | {33{far[1]}});
  assign shifted = (by2[32:1] & {32{far[0]}}) | (by2[31:0] & {32{near[0]}});

  logic [31:0] sum;
  logic        subtract, compare, carry, differ, less;

  assign compare  = op[2:1] == 2'b01;
  assign subtract = op[3] || compare;

  always @* begin
    carry = 1'b0;
    for (int i = 0; i < 32; i++) begin
      differ = a[i] ^ b[i];
      sum[i] = differ ^ carry;
      carry  = differ ^ subtract ? carry : b[i] && !op[2];
    end
  end

  assign less   = compare && (carry ^ (!op[0] && (a[31] ^ b[31])));
  assign result = (sum & {32{!op[0] && !compare}}) | (a & b & {32{op[2] && op[1]}}) | shifted
                | 32'(less);
endmodule
