// Works in two's complement, so nothing is negated. The flops follow the multiplier, so its
// glitches don't reach the encoder. While idle, the inputs are held still and the clock stops.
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

  // {seven bits, guard, sticky} for a scale and a fraction.
  function automatic logic [8:0] encode(input logic negative, input logic [5:0] power,
      input logic [8:0] tail);
    logic [3:0] extra;
    logic [7:0] bits;
    logic       sticky, ones;
    extra  = power[4:1] ^ {4{power[5]}};
    ones   = power[5] == negative;
    bits   = {ones, !ones, power[0] ^ negative, tail[8:4]};
    sticky = |tail[3:0];
    if (extra[0]) {bits, sticky} = {ones, bits[7:1], sticky || bits[0]};
    if (extra[1]) {bits, sticky} = {{2{ones}}, bits[7:2], sticky || |bits[1:0]};
    if (extra[2]) {bits, sticky} = {{4{ones}}, bits[7:4], sticky || |bits[3:0]};
    encode = extra[3] || &extra[2:1] ? {{6{ones}}, 2'b10, sticky} : {bits, sticky};
  endfunction

  logic [9:0] raw;
  logic [8:0] x_fields, y_fields, encoded;
  logic [7:0] x, y;
  logic [6:0] rounded;
  logic [5:0] scale;
  logic       sign, x_special, y_special, four, doubled;
  assign {x, y} = in_valid ? {a, b} : 16'h4030;
  assign sign = x[7] ^ y[7];
  assign x_special = x[6:0] == 7'd0;
  assign y_special = y[6:0] == 7'd0;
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

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic product_clk;
  assign product_clk = clk || !in_valid;

  logic [8:0] tail_q;
  logic [5:0] scale_q;
  logic       sign_q, special_q;
  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge product_clk) begin
    {scale_q, tail_q} <= {scale, doubled ? raw[8:0] : {raw[7:0], 1'b0}};
    sign_q    <= x_special || y_special ? x_special && x[7] || y_special && y[7] : sign;
    special_q <= x_special || y_special;
  end

  assign encoded = encode(sign_q, scale_q, tail_q);
  assign rounded = encoded[8:2] + 7'(encoded[1] && (encoded[2] || encoded[0]));
  assign product = {sign_q, special_q ? 7'd0 : rounded};
endmodule
