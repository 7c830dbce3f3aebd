// Separate prefix trees add, subtract and compare, and separate shifters go left and right, so
// that little waits for `op` to be decoded. Nothing is shared, which takes twice the area.
module alu (
  input  logic [3:0]  op,
  input  logic [31:0] a,
  input  logic [31:0] b,
  output logic [31:0] result
);
  logic [31:0] carries, borrows, differ, bitwise, left, right, fill;
  logic        add, subtract, less;

  // Kogge and Stone's tree: the carry out of each bit.
  function automatic logic [31:0] prefix(input logic [31:0] makes, input logic [31:0] passes);
    logic [31:0] p;
    prefix = makes;
    p      = passes;
    for (int span = 1; span < 32; span *= 2) begin
      prefix = prefix | (p & prefix << span);
      p      = p & p << span;
    end
  endfunction

  assign add      = !op[3] && op[2:0] == 3'b000;
  assign subtract = op[3] && !op[0];
  assign differ   = a ^ b;
  assign carries  = prefix(a & b, a | b);
  assign borrows  = prefix(~a & b, ~a | b);

  // The comparison shares the borrows' tree, but for the top bit, whose sense depends on `op`.
  logic [31:0] below;
  assign below = prefix({a[31] != b[31] && b[31] == op[0], ~a[30:0] & b[30:0]},
                        {a[31] == b[31], ~a[30:0] | b[30:0]});
  assign less  = op[2:1] == 2'b01 && below[31];

  // Each shifter has two levels of four ways, and the last of two ways also selects the result.
  logic [31:0] left1, left4, right1, right4;

  always @* begin
    {left1, left4, right1, right4} = '0;
    for (int k = 0; k < 4; k++) begin
      left1  = left1 | (a << k & {32{b[1:0] == 2'(k)}});
      right1 = right1 | (a >> k & {32{b[1:0] == 2'(k)}});
    end
    for (int k = 0; k < 4; k++) begin
      left4  = left4 | (left1 << 4 * k & {32{b[3:2] == 2'(k)}});
      right4 = right4 | (right1 >> 4 * k & {32{b[3:2] == 2'(k)}});
    end
  end

  assign left    = (left4 & {32{op[2:0] == 3'b001 && !b[4]}})
                 | (left4 << 16 & {32{op[2:0] == 3'b001 && b[4]}});
  assign right   = (right4 & {32{op[2:0] == 3'b101 && !b[4]}})
                 | (right4 >> 16 & {32{op[2:0] == 3'b101 && b[4]}});
  assign fill    = ~(32'hffff_ffff >> b[4:0]) & {32{op[3] && op[0] && a[31]}};
  assign bitwise = (differ & {32{op[2] && !op[0]}}) | (a & b & {32{op[2] && op[1]}});

  logic [31:0] flips;
  assign flips  = ((carries & {32{add}}) | (borrows & {32{subtract}})) << 1;
  assign result = ((((differ & {32{add || subtract}}) | bitwise | fill) ^ flips) | 32'(less))
                | (left | right);
endmodule
