// One ripple adder both adds and subtracts, and the normaliser finds its own distance stage by
// stage. The comparison breaks a tie so that a zero sum has the right sign. The path is very long.
module half_float_adder (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] a,
  input  logic [15:0] b,
  input  logic [1:0]  mode,
  output logic        out_valid,
  output logic [15:0] sum
);
  logic [14:0] minor, total, by8, by4, by2, normal, rounded;
  logic [15:0] major;
  logic [12:0] right1, right2, right4, right8;
  logic [13:0] addend, augend;
  logic [10:0] digits;
  logic [4:0]  scale, minor_scale, distance, exponent;
  logic [3:0]  shift, far;
  logic        swap, opposed, minus, special, nan, sticky, carry, borrow, limited, away, up;

  always @* begin
    swap = a[15] != (mode == 2'd2);
    for (int i = 0; i < 15; i++) swap = (b[i] && !a[i]) || (swap && (b[i] || !a[i]));
  end

  // Each choice has a select for either way. Stages take turns to be products of sums and sums of
  // products, which maps to the smallest gates.
  assign {major[15], major[13:0]} = ({a[15], a[13:0]} | {15{swap}})
                                  & ({b[15], b[13:0]} | {15{!(swap && in_valid)}});
  assign minor[13:0] = (b[13:0] | {14{swap}}) & (a[13:0] | {14{!(swap && in_valid)}});

  // The top bits of the exponents order themselves.
  assign major[14] = a[14] || b[14];
  assign minor[14] = a[14] && b[14];

  assign special     = &major[14:10];
  assign opposed     = a[15] != b[15];
  assign minus       = opposed && !special;
  assign nan         = special && (|major[9:0] || (opposed && &minor[14:10]));
  assign scale       = {major[14:11], major[10] || major[14:11] == 4'd0};
  assign minor_scale = {minor[14:11], minor[10] || minor[14:11] == 4'd0};
  assign digits      = {|minor[14:10], minor[9:0]};

  always @* begin
    borrow = 1'b0;
    for (int i = 0; i < 5; i++) begin
      distance[i] = scale[i] ^ minor_scale[i] ^ borrow;
      borrow      = (minor_scale[i] && borrow) || (!scale[i] && minor_scale[i] != borrow);
    end
  end

  assign far    = {distance[3:1] | {3{distance[4]}}, distance[0]};
  assign right1 = ({digits, 2'd0} & {13{!far[0] && in_valid}})
                | ({1'b0, digits, 1'b0} & {13{far[0]}});
  assign right2 = {right1[12:11] & {2{!far[1]}},
                   (right1[10:0] | {11{far[1]}}) & (right1[12:2] | {11{!(far[1] && in_valid)}})};
  assign right4 = (right2 & {13{!far[2] && in_valid}}) | (right2 >> 4 & {13{far[2]}});
  assign right8 = {right4[12:5] & {8{!far[3]}},
                   (right4[4:0] | {5{far[3]}}) & (right4[12:8] | {5{!(far[3] && in_valid)}})};
  assign sticky = (far[1] && right1[1]) || (far[2] && |right2[3:0]) || (far[3] && |right4[7:0]);

  assign augend = {|major[14:10], major[9:0], 3'd0};
  assign addend = {right8, sticky} ^ {14{minus}};

  always @* begin
    carry = minus;
    for (int i = 0; i < 14; i++) begin
      total[i] = augend[i] ^ addend[i] ^ carry;
      carry    = (augend[i] && addend[i]) || (carry && augend[i] != addend[i]);
    end
    total[14] = carry && !minus;
  end

  // An overflow is the largest number, which rounding may take to infinity. So is a special value.
  assign limited = &major[14:11] && (major[10] || total[14]);

  // The scale limits the shift. A long shift follows an exact difference, whose low bits are zeros.
  assign shift[3] = total[14:7] == 8'd0 && |scale[4:3];
  assign by8      = {total[14:10] | (total[6:2] & {5{shift[3]}}), total[9:7],
                     total[6:2] & {5{!shift[3]}}, total[1:0]};

  logic [2:0] room;

  assign room[2]  = scale[4] || (scale[3] && !shift[3]);
  assign shift[2] = by8[14:11] == 4'd0 && (scale[2] || room[2]);
  assign by4      = {by8[14:11] | (by8[10:7] & {4{shift[2]}}),
                     (by8[10:6] & {5{!shift[2] && in_valid}}) | (by8[6:2] & {5{shift[2]}}),
                     by8[5:2] & {4{!shift[2]}}, by8[1:0]};

  assign room[1]  = room[2] || (scale[2] && !shift[2]);
  assign shift[1] = by4[14:13] == 2'd0 && (scale[1] || room[1]);
  assign by2      = {by4[14:13] | (by4[12:11] & {2{shift[1]}}),
                     (by4[12:3] | {10{shift[1]}}) & (by4[10:1] | {10{!(shift[1] && in_valid)}}),
                     by4[2:1] & {2{!shift[1]}}, by4[0]};

  assign room[0]  = room[1] || (scale[1] && !shift[1]);
  assign shift[0] = !by2[14] && (scale[0] || room[0]) && !special;
  assign normal   = {by2[14] || (by2[13] && shift[0]) || special,
                     (by2[13:3] | {11{shift[0] || limited}}) & (by2[12:2] | {11{!shift[0]}}),
                     by2[2] && !shift[0], by2[1:0]};

  assign away = mode[1] && mode[0] != major[15];
  assign up   = special || (mode == 2'd0 && normal[3] && (normal[4] || |normal[2:0]))
              || (away && |normal[3:0]);

  logic chain, over;

  always @* begin
    over = 1'b1;
    for (int i = 0; i < 5; i++) begin
      exponent[i] = scale[i] ^ !(i < 4 && shift[i%4]) ^ over;
      over        = scale[i] != !(i < 4 && shift[i%4]) ? over : scale[i];
    end

    chain = up;
    for (int i = 0; i < 10; i++) begin
      rounded[i] = normal[4+i] ^ chain;
      chain      = normal[4+i] && chain;
    end

    // The exponent gains 1 for the adder's top place, and 1 more if the rounding carries.
    rounded[10] = limited ? chain : exponent[0] == chain;
    chain       = !limited && (exponent[0] || chain);
    for (int i = 1; i < 5; i++) begin
      rounded[10+i] = exponent[i] ^ chain;
      chain         = exponent[i] && chain;
    end
  end

  always_ff @(posedge clk) begin
    out_valid <= in_valid && !rst;
    sum       <= {major[15] && !nan, rounded[14:10] & {5{normal[14]}}, rounded[9] || nan,
                  rounded[8:0]};
  end
endmodule
