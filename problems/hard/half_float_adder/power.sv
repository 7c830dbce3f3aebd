// The register follows the adder, and latches precede the aligner, so that glitches stop at both.
// The inputs are held at zero between sums, and the flags are clocked only when they change.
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
  logic [15:0] a_held, b_held, major;
  logic [14:0] minor, total, total_q, by8, by4, by2, normal, rounded;
  logic [13:0] addend, augend;
  logic [12:0] right1, right2, right4, right8;
  logic [10:0] digits_l, major_l;
  logic [4:0]  scale, scale_q, minor_scale, distance, exponent;
  logic [3:0]  shift, far_l, flags;
  logic        swap, opposed, minus, minus_l, special, nan, sticky, carry, borrow, limited, up;
  logic        sign_q, special_q, nan_q, away_q, nearest_q;

  assign a_held = in_valid ? a : 16'd0;
  assign b_held = in_valid ? b : 16'd0;

  // A tie is broken so that a zero sum has the right sign.
  always @* begin
    swap = a_held[15] != (in_valid && mode == 2'd2);
    for (int i = 0; i < 15; i++) begin
      swap = (b_held[i] && !a_held[i]) || (swap && (b_held[i] || !a_held[i]));
    end
  end

  assign major       = swap ? b_held : a_held;
  assign minor       = swap ? a_held[14:0] : b_held[14:0];
  assign special     = &major[14:10];
  assign opposed     = a_held[15] != b_held[15];
  assign minus       = opposed && !special;
  assign nan         = special && (|major[9:0] || (opposed && &minor[14:10]));
  assign scale       = {major[14:11], major[10] || major[14:11] == 4'd0};
  assign minor_scale = {minor[14:11], minor[10] || minor[14:11] == 4'd0};

  always @* begin
    borrow = 1'b0;
    for (int i = 0; i < 5; i++) begin
      distance[i] = scale[i] ^ minor_scale[i] ^ borrow;
      borrow      = (minor_scale[i] && borrow) || (!scale[i] && minor_scale[i] != borrow);
    end
  end

  assign flags = {special, nan, in_valid && mode[1] && mode[0] != major[15],
                  mode == 2'd0 || !in_valid};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic add_clk, flags_clk, valid_clk;

  assign add_clk   = clk || !in_valid;
  assign flags_clk = add_clk || !(!out_valid || flags != {special_q, nan_q, away_q, nearest_q});
  assign valid_clk = clk || !(rst || in_valid != out_valid);

  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;

  always_latch if (!add_clk) begin
    digits_l = {|minor[14:10], minor[9:0]};
    minus_l  = minus;
    major_l  = {|major[14:10], major[9:0]};
    far_l    = {distance[3:1] | {3{distance[4]}}, distance[0]};
  end

  assign right1 = far_l[0] ? {1'b0, digits_l, 1'b0} : {digits_l, 2'd0};
  assign right2 = far_l[1] ? right1 >> 2 : right1;
  assign right4 = far_l[2] ? right2 >> 4 : right2;
  assign right8 = far_l[3] ? right4 >> 8 : right4;
  assign sticky = (far_l[1] && right1[1]) || (far_l[2] && |right2[3:0])
               || (far_l[3] && |right4[7:0]);
  assign augend = {major_l, 3'd0};
  assign addend = {right8, sticky} ^ {14{minus_l}};

  always @* begin
    carry = minus_l;
    for (int i = 0; i < 14; i++) begin
      total[i] = augend[i] ^ addend[i] ^ carry;
      carry    = (augend[i] && addend[i]) || (carry && (augend[i] || addend[i]));
    end
    total[14] = carry && !minus_l;
  end

  always_ff @(posedge add_clk) {sign_q, scale_q, total_q} <= {major[15], scale, total};
  always_ff @(posedge flags_clk) {special_q, nan_q, away_q, nearest_q} <= flags;

  // An overflow is the largest number, which rounding may take to infinity. So is a special value.
  assign limited = &scale_q[4:1] && (scale_q[0] || total_q[14]);

  // The scale limits the shift. A long shift follows an exact difference, whose low bits are zeros.
  assign shift[3] = total_q[14:7] == 8'd0 && |scale_q[4:3];
  assign by8      = {total_q[14:10] | (total_q[6:2] & {5{shift[3]}}), total_q[9:7],
                     total_q[6:2] & {5{!shift[3]}}, total_q[1:0]};

  logic [2:0] room;

  assign room[2]  = scale_q[4] || (scale_q[3] && !shift[3]);
  assign shift[2] = by8[14:11] == 4'd0 && (scale_q[2] || room[2]);
  assign by4      = {by8[14:11] | (by8[10:7] & {4{shift[2]}}),
                     (by8[10:6] & {5{!shift[2]}}) | (by8[6:2] & {5{shift[2]}}),
                     by8[5:2] & {4{!shift[2]}}, by8[1:0]};

  assign room[1]  = room[2] || (scale_q[2] && !shift[2]);
  assign shift[1] = by4[14:13] == 2'd0 && (scale_q[1] || room[1]);
  assign by2      = {by4[14:13] | (by4[12:11] & {2{shift[1]}}),
                     (by4[12:3] | {10{shift[1]}}) & (by4[10:1] | {10{!shift[1]}}),
                     by4[2:1] & {2{!shift[1]}}, by4[0]};

  assign room[0]  = room[1] || (scale_q[1] && !shift[1]);
  assign shift[0] = !by2[14] && (scale_q[0] || room[0]) && !special_q;
  assign normal   = {by2[14] || (by2[13] && shift[0]) || special_q,
                     (by2[13:3] | {11{shift[0] || limited}}) & (by2[12:2] | {11{!shift[0]}}),
                     by2[2] && !shift[0], by2[1:0]};

  assign up   = special_q || (nearest_q && normal[3] && (normal[4] || |normal[2:0]))
              || (away_q && |normal[3:0]);

  logic chain, over;

  always @* begin
    over = 1'b1;
    for (int i = 0; i < 5; i++) begin
      exponent[i] = scale_q[i] ^ !(i < 4 && shift[i%4]) ^ over;
      over        = scale_q[i] != !(i < 4 && shift[i%4]) ? over : scale_q[i];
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

  assign sum = {sign_q && !nan_q, rounded[14:10] & {5{normal[14]}}, rounded[9] || nan_q,
                rounded[8:0]};
endmodule
