// Six stages in two's complement, so that nothing is negated: decode, carry-save, add, encode for
// both places of the leading digit, and round on the way out. The stages take many flops.
module posit_multiplier (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] a,
  input  logic [7:0] b,
  output logic       out_valid,
  output logic [7:0] product
);
  localparam int C = 10, W = 9;
  // {sums, carries} of three numbers.
  function automatic [2*C-1:0] compress(input [C-1:0] p, input [C-1:0] q, input [C-1:0] r);
    logic [C-1:0] carries;
    carries  = p & q | (p | q) & r;
    compress = {p ^ q ^ r, carries[C-2:0], 1'b0};
  endfunction

  // The levels of a Kogge-Stone tree of {passes, makes} whose spans are `first` to `last`.
  function automatic [2*W-1:0] levels(input [2*W-1:0] tree, input int first, input int last);
    logic [W-1:0] passes, makes;
    {passes, makes} = tree;
    for (int span = 1; span < W; span *= 2)
      if (span >= first && span <= last) begin
        makes  = makes | passes & makes << span;
        passes = passes & ~(~passes << span);
      end
    levels = {passes, makes};
  endfunction

  // A Kogge-Stone adder for scales.
  function automatic logic [5:0] add(input logic [5:0] p, q);
    add = p ^ q ^ 6'(levels({9'(p | q), 9'(p & q)}, 1, 4) << 1);
  endfunction

  // {signed scale, four fraction bits}. A negative posit has -2 + f, and its scale inverted.
  function automatic logic [8:0] decode(input logic [7:0] posit);
    logic [6:0] ones, zeros, ends;
    logic [4:0] rest;
    logic [2:0] extra;
    for (int i = 0; i < 7; i++) begin
      ones[i]  = &(posit[6:0] | 7'h3f >> i);
      zeros[i] = &(~posit[6:0] | 7'h3f >> i);
    end
    for (int i = 0; i < 6; i++) ends[i] = ones[i] && !posit[5-i] || zeros[i] && posit[5-i];
    ends[6] = ones[6] || zeros[6];
    extra = {ones[4] || zeros[4], ends[6] || |ends[3:2], ends[5] || ends[3] || ends[1]};
    rest = 5'd0;
    for (int i = 0; i < 5; i++) rest |= posit[4:0] << i & {5{ends[i]}};
    decode = {{1'b0, extra} ^ {4{posit[7] == posit[6]}}, rest[4] ^ posit[7], rest[3:0]};
  endfunction

  // {the regime's bit, its extra length, the exponent bit} for a scale.
  function automatic logic [5:0] fields(input logic negative, input logic [5:0] power);
    fields = {power[5] == negative, power[4:1] ^ {4{power[5]}}, power[0] ^ negative};
  endfunction

  // {one-hot length of the regime, the regime and exponent in their places} for those fields.
  function automatic logic [13:0] prepare(input logic [5:0] power);
    logic [5:0] length, run;
    logic [3:0] extra;
    logic       ones, e, beyond;
    {ones, extra, e} = power;
    beyond = extra[3] || &extra[2:1];
    run = {1'b1, extra != 4'd0, extra[3:1] != 3'd0, |extra[3:2] || &extra[1:0], |extra[3:2],
        extra[3] || extra[2] && |extra[1:0]};
    for (int i = 0; i < 6; i++) length[i] = extra == 4'(i);
    prepare = {length, run & {6{ones}}, beyond, 1'b0};
    for (int i = 0; i < 6; i++) prepare[5-i+:2] |= {!ones, e} & {2{length[i]}};
  endfunction

  // {seven bits, guard, sticky} for a prepared scale and a fraction.
  function automatic logic [8:0] encode(input logic [13:0] frame, input logic [8:0] tail);
    encode = {frame[7:0], 1'b0};
    for (int i = 0; i < 6; i++)
      encode |= {8'(tail >> 4 + i), |(tail & ~(9'h1f0 << i))} & {9{frame[8+i]}};
  endfunction

  logic [59:0] rows;
  logic [39:0] four_rows;
  logic [19:0] two_rows;
  logic [17:0] tree;
  logic [13:0] plain4_q, doubled4_q;
  logic [9:0]  raw4_q;
  logic [8:0]  x_q, y_q, encoded_q;
  logic [6:0]  flips;
  logic [5:0]  scale2_q, plain3_q, doubled3_q;
  logic [4:0]  valid_q, sign_q, special_q, not_real_q;
  logic        x_sign_q, y_sign_q, four2_q, doubled_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [13:0] doubled4_n_q;
  assign doubled4_q = ~doubled4_n_q;

  // Each hidden part, 1 or -2, multiplies the other fraction, and -2f is its complement and a
  // carry.
  assign rows[9:0] = {1'b0, !x_sign_q && !y_sign_q, 2'd0, x_sign_q && y_sign_q, sign_q[0],
      x_q[3:0] & {4{y_q[0]}}};
  for (genvar i = 1; i < 4; i++) assign rows[10*i+:10] = 10'(x_q[3:0] & {4{y_q[i]}}) << i;
  assign rows[49:40] = (y_sign_q ? {5'd0, ~x_q[3:0], 1'b1} : 10'(x_q[3:0])) << 4;
  assign rows[59:50] = (x_sign_q ? {5'd0, ~y_q[3:0], 1'b1} : 10'(y_q[3:0])) << 4;
  assign four_rows = {compress(rows[0+:10], rows[10+:10], rows[40+:10]),
      compress(rows[20+:10], rows[30+:10], rows[50+:10])};
  logic [39:0] rows_q;
  logic [19:0] three_rows;
  assign three_rows = compress(rows_q[0+:10], rows_q[10+:10], rows_q[20+:10]);

  // A 4:2 compressor, which is three XORs deep.
  logic [9:0] four_odd, passed;
  assign four_odd = (rows_q[0+:10] ^ rows_q[10+:10]) ^ (rows_q[20+:10] ^ rows_q[30+:10]);
  assign passed   = three_rows[9:0];
  assign two_rows = {four_odd ^ passed, (four_odd & passed | ~four_odd & rows_q[30+:10]) << 1};
  logic [19:0] pair_q;
  logic [9:0]  raw;
  assign tree = levels({pair_q[18:10] | pair_q[8:0], pair_q[18:10] & pair_q[8:0]}, 1, 8);
  assign raw = pair_q[19:10] ^ pair_q[9:0] ^ {tree[8:0], 1'b0};

  always_ff @(posedge clk) begin
    valid_q    <= rst ? 5'd0 : {valid_q[3:0], in_valid};
    sign_q     <= {sign_q[3:0], a[7] ^ b[7]};
    special_q  <= {special_q[3:0], a[6:0] == 7'd0 || b[6:0] == 7'd0};
    not_real_q <= {not_real_q[3:0], a == 8'h80 || b == 8'h80};

    x_q      <= decode(a);
    y_q      <= decode(b);
    x_sign_q <= a[7];
    y_sign_q <= b[7];

    rows_q   <= four_rows;
    scale2_q <= add({x_q[8], x_q[8:4]}, {y_q[8], y_q[8:4]});
    // Only -2 * -2 reaches 4.
    four2_q <= x_sign_q && y_sign_q && {x_q[3:0], y_q[3:0]} == 8'd0;

    pair_q     <= two_rows;
    plain3_q   <= fields(sign_q[1], add(scale2_q, {4'd0, four2_q, 1'b0}));
    doubled3_q <= fields(sign_q[1], add(scale2_q, 6'd1));

    raw4_q       <= raw;
    doubled_q    <= (pair_q[19] ^ pair_q[9] ^ sign_q[2]) ^ tree[8];
    plain4_q     <= prepare(plain3_q);
    doubled4_n_q <= ~prepare(doubled3_q);

    encoded_q <= encode(doubled4_q, raw4_q[8:0]) & {9{doubled_q && !special_q[3]}} |
        encode(plain4_q, {raw4_q[7:0], 1'b0}) & {9{!doubled_q && !special_q[3]}};
  end

  assign flips[0] = encoded_q[1] && (encoded_q[2] || encoded_q[0]);
  for (genvar i = 1; i < 7; i++) assign flips[i] = &encoded_q[i+1:1];
  assign product = {special_q[4] ? not_real_q[4] : sign_q[4], encoded_q[8:2] ^ flips};
  assign out_valid = valid_q[4];
endmodule
