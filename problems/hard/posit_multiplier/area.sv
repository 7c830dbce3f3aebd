// Works in two's complement throughout: a negative posit is decoded as it stands, to a significand
// of -2 + f and an inverted scale, so nothing is ever negated. The ripple adders are slow.
module posit_multiplier (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] a,
  input  logic [7:0] b,
  output logic       out_valid,
  output logic [7:0] product
);
  localparam int N = 6;
  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry = (p[i] | q[i]) & (p[i] ~^ q[i] | carry);
    end
  endfunction

  // {signed scale, four fraction bits}. The regime is `extra` bits longer than the shortest.
  function automatic logic [8:0] decode(input logic [7:0] posit);
    logic [4:0] rest;
    logic [2:0] extra;
    logic [6:0] ends;
    logic       running;
    running = 1'b1;
    for (int i = 0; i < 6; i++) begin
      ends[i] = running && posit[5-i] != posit[6];
      running = running && posit[5-i] == posit[6];
    end
    ends[6] = running;
    extra = {|ends[6:4], ends[6] || |ends[3:2], ends[5] || ends[3] || ends[1]};
    rest = 5'd0;
    for (int i = 0; i < 5; i++) rest |= posit[4:0] << i & {5{ends[i]}};
    decode = {{1'b0, extra} ^ {4{posit[7] == posit[6]}}, rest[4] ^ posit[7], rest[3:0]};
  endfunction

  // {seven bits, guard, sticky} for a scale and a fraction. The regime of a scale that is out of
  // range fills the seven bits, and zeros fill the guard bit too for a special product.
  function automatic logic [8:0] encode(input logic special, negative, input logic [5:0] power,
      input logic [5:0] tail);
    logic [3:0] extra;
    logic [7:0] bits;
    logic       sticky, ones, beyond;
    extra  = power[4:1] ^ {4{power[5]}};
    beyond = extra[3] || &extra[2:1];
    ones   = power[5] == negative && !special;
    bits   = {ones, !ones, power[0] ^ negative, tail[5:1]};
    sticky = tail[0] || beyond;
    if (special || extra[0] && !beyond) {bits, sticky} = {ones, bits[7:1], sticky || bits[0]};
    if (special || extra[3] || extra[1])
      {bits, sticky} = {{2{ones}}, bits[7:2], sticky || |bits[1:0]};
    if (special || extra[3] || extra[2])
      {bits, sticky} = {{4{ones}}, bits[7:4], sticky || |bits[3:0]};
    encode = {bits, sticky};
  endfunction

  logic [9:0] raw;
  logic [8:0] x_fields, y_fields, encoded;
  logic [7:0] x, y;
  logic [6:0] rounded;
  logic [5:0] scale, tail;
  logic       sign, x_special, y_special, special, four, doubled;
  assign {x, y} = {a, b};
  assign sign = x[7] ^ y[7];
  assign x_special = x[6:0] == 7'd0;
  assign y_special = y[6:0] == 7'd0;
  assign special = x_special || y_special;
  assign x_fields = decode(x);
  assign y_fields = decode(y);

  // The product of the significands, modulo 4. Each hidden part, 1 or -2, multiplies the other
  // fraction, and -2f is its complement and a carry.
  always @* begin
    raw = 10'(x_fields[3:0] & {4{y_fields[0]}});
    for (int i = 1; i < 4; i++) raw[i+:5] =
        5'(add(6'(raw[i+:4]), 6'(x_fields[3:0] & {4{y_fields[i]}}), 1'b0));
    raw[9:4] = add({1'b0, !x[7] && !y[7], raw[7:4]}, y[7] ? {1'b0, ~x_fields[3:0], 1'b1} :
        6'(x_fields[3:0]), y[7]);
    raw[9:4] = add(raw[9:4], x[7] ? {1'b0, ~y_fields[3:0], 1'b1} : 6'(y_fields[3:0]), x[7]);
  end

  // Only -2 * -2 reaches 4.
  assign four = !sign && raw[9:8] == 2'd0;
  assign doubled = raw[9] != sign;
  assign scale = add(add({x_fields[8], x_fields[8:4]}, {y_fields[8], y_fields[8:4]}, four), 6'd0,
      four || doubled);
  assign tail    = {doubled ? raw[8:4] : raw[7:3], |raw[2:0] || doubled && raw[3]};
  assign encoded = encode(special, sign, scale, tail);
  assign rounded = encoded[8:2] + 7'(encoded[1] && (encoded[2] || encoded[0]));

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge clk)
    product <= {special ? x_special && x[7] || y_special && y[7] : sign, rounded};
endmodule
