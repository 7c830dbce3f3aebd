// Works in two's complement, so nothing is negated. Latches that open on opposite phases keep the
// decoders' glitches from the multiplier, and its own from the encoder. While idle, they stay shut.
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

  logic [8:0] x_fields, y_fields;
  logic [7:0] x, y;
  logic       x_special, y_special;
  assign {x, y}    = in_valid ? {a, b} : 16'h4030;
  assign x_special = x[6:0] == 7'd0;
  assign y_special = y[6:0] == 7'd0;
  assign x_fields  = decode(x);
  assign y_fields  = decode(y);

  // The first latches open at mid-cycle, when the decoders have settled.
  logic [5:0] scale_l;
  logic [3:0] x_l, y_l;
  logic       x_sign_l, y_sign_l, special_l, decoded;
  assign decoded = !clk && in_valid;
  always_latch
    if (decoded) begin
      scale_l   <= add({x_fields[8], x_fields[8:4]}, {y_fields[8], y_fields[8:4]}, 1'b0);
      x_l       <= x_fields[3:0];
      y_l       <= y_fields[3:0];
      special_l <= x_special || y_special;
      // A special product has its top bit as its sign.
      x_sign_l <= x_special || y_special ? x_special && x[7] || y_special && y[7] : x[7];
      y_sign_l <= y[7] && !x_special && !y_special;
    end

  // The product of the significands, modulo 4. Each hidden part, 1 or -2, multiplies the other
  // fraction, and -2f is its complement and a carry. A tree of adders glitches less than a chain.
  logic [9:0] raw;
  logic [5:0] low, high, hidden;
  always @* begin
    low      = add(6'(x_l & {4{y_l[0]}}), 6'(x_l & {4{y_l[1]}}) << 1, 1'b0);
    high     = add(6'(x_l & {4{y_l[2]}}), 6'(x_l & {4{y_l[3]}}) << 1, 1'b0);
    raw      = {2'd0, add(6'(low[5:2]), high, 1'b0), low[1:0]};
    hidden   = add(y_sign_l ? {1'b0, ~x_l, 1'b1} : 6'(x_l), x_sign_l ? {1'b0, ~y_l, 1'b1} :
        {1'b0, !y_sign_l, y_l}, x_sign_l);
    raw[9:4] = add(6'(raw[7:4]), hidden, y_sign_l);
  end

  // Only -2 * -2 reaches 4.
  logic sign, four, doubled;
  assign sign    = x_sign_l ^ y_sign_l;
  assign four    = x_sign_l && y_sign_l && {x_l, y_l} == 8'd0;
  assign doubled = raw[9] != sign;

  // The second latches open in the first half of the next cycle, when the multiplier has settled.
  logic valid_l, multiplied;
  always_latch if (!clk) valid_l = in_valid;
  assign multiplied = clk & valid_l;
  always_ff @(posedge clk) out_valid <= in_valid && !rst;

  logic [5:0] power_l, tail_l;
  logic       negative_l, blank_l;
  always_latch
    if (multiplied) begin
      power_l    <= add(scale_l, {4'd0, four, doubled}, 1'b0);
      tail_l     <= {doubled ? raw[8:4] : raw[7:3], |raw[2:0] || doubled && raw[3]};
      negative_l <= sign;
      blank_l    <= special_l;
    end

  logic [8:0] encoded;
  logic [6:0] rounded;
  assign encoded = encode(blank_l, negative_l, power_l, tail_l);
  assign rounded = encoded[8:2] + 7'(encoded[1] && (encoded[2] || encoded[0]));
  assign product = {negative_l, rounded};
endmodule
