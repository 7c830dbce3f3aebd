// Each unit sees zeros unless a valid instruction needs it, and the rotator keeps its last operands
// in latches. The comparator's lower bits rest unless its top ones tie, and the result is clocked
// only when valid. That costs several rows of AND gates and one of latches.
module rv_bitmanip (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic        immediate,
  input  logic [11:0] funct12,
  input  logic [2:0]  funct3,
  input  logic [31:0] rs1,
  input  logic [31:0] rs2,
  output logic        out_valid,
  output logic        illegal,
  output logic [31:0] result
);
  logic legal, bitwise, extreme, zext, unary, counting, sext, orc, rev8, rotate;

  assign legal = immediate
      ? funct3 == 3'd1 && funct12[11:3] == 9'h0c0 && !(funct12[1] && (funct12[0] || funct12[2]))
        || funct3 == 3'd5 && (funct12[11:5] == 7'h30 || funct12 == 12'h287 || funct12 == 12'h698)
      : funct12[11:5] == 7'h20 && funct3[2] && funct3[1:0] != 2'd1
        || funct12[11:5] == 7'h05 && funct3[2]
        || funct12[11:5] == 7'h30 && funct3[1:0] == 2'd1
        || funct12 == 12'h080 && funct3 == 3'd4;

  // These need only tell the legal instructions apart.
  assign bitwise  = funct12[10:9] == 2'b10;
  assign extreme  = funct12[5];
  assign zext     = funct12[10:9] == 2'b00 && !funct12[5];
  assign unary    = immediate && !funct3[2];
  assign counting = unary && !funct12[2];
  assign sext     = unary && funct12[2];
  assign orc      = funct12[10:9] == 2'b01;
  assign rev8     = funct12[10] && funct12[7];
  assign rotate   = funct12[10:9] == 2'b11 && !unary;

  // The number of ones, by a balanced tree of ripple adders.
  function automatic logic [5:0] count_ones(input logic [31:0] word);
    logic [74:0] sums;
    logic [4:0]  p, q;
    logic        carry;
    sums  = '0;
    for (int i = 0; i < 8; i++) sums[5*i+:2] =
        {word[2*i] && word[2*i+1] || (word[2*i] ^ word[2*i+1]) && word[16+i], word[2*i] ^
        word[2*i+1] ^ word[16+i]};
    for (int i = 0; i < 7; i++) begin
      {q, p} = sums[10*i+:10];
      carry  = word[24+i];
      for (int k = 0; k < 5; k++) begin
        sums[40+5*i+k] = p[k] ^ q[k] ^ carry;
        carry          = p[k] && q[k] || (p[k] ^ q[k]) && carry;
      end
    end
    count_ones = 6'(sums[74:70]) + 6'(word[31]);
  endfunction

  logic [31:0] by16, by8, by4, by2, rotated, simple, x, y;
  logic [7:0]  scanned, octet;
  logic [5:0]  zeros, ones;
  logic [4:0]  amount_l, places;
  logic [3:0]  used, first;
  logic        rotating, scanning, trailing, comparing, close, less, take_rs1, take_rs2, logical;
  assign rotating = in_valid && rotate;
  assign scanning = in_valid && counting && !funct12[1];
  assign comparing = in_valid && extreme;
  assign logical = in_valid && bitwise;

  // A left rotation is a right rotation by the negated amount. To reverse the bytes, the stage of
  // 16 moves only the odd ones, and the stage of 8 all of them.
  assign places = rs2[4:0] & {5{rotating && !immediate}};

  logic [31:0] word_l;
  logic        open, swaps_l;
  assign open = !clk && rotating;
  always_latch if (open) begin
    word_l   = rs1;
    swaps_l  = funct12[7];
    amount_l = immediate ? (funct12[7] ? 5'd8 : funct12[4:0]) : funct3[2] ? places : -places;
  end

  for (genvar k = 0; k < 4; k++)
    assign by16[8*k+:8] = amount_l[4] || swaps_l && k % 2 == 1 ?
        word_l[8*(k^2)+:8] : word_l[8*k+:8];
  assign by8 = amount_l[3] ? {by16[7:0], by16[31:8]} : by16;
  assign by4 = amount_l[2] ? {by8[3:0], by8[31:4]} : by8;
  assign by2 = amount_l[1] ? {by4[1:0], by4[31:2]} : by4;
  assign rotated = {by2[0], by2[31:1]} & {32{rotating && amount_l[0]}} |
      by2 & {32{rotating && !amount_l[0]}};

  // Zeros are counted only in the first byte that is not empty.
  assign trailing = funct12[0];
  for (genvar k = 0; k < 4; k++) begin : bytes
    assign used[k] = rs1[8*k+:8] != 8'd0;
    assign first[k] = scanning && used[k] &&
        (used & (trailing ? ~(4'hf << k) : 4'he << k)) == 4'd0;
  end
  always @* begin
    scanned = 8'd0;
    for (int k = 0; k < 4; k++) scanned |= rs1[8*k+:8] & {8{first[k]}};
    for (int i = 0; i < 8; i++) octet[i] = trailing ? scanned[i] : scanned[7-i];
  end
  assign zeros[5] = scanning && used == 4'd0;
  assign zeros[4:0] = {5{first != 4'd0}} & {
    {first[3] || first[2], first[3] || first[1]} ^ {2{!trailing}},
    octet[3:0] == 4'd0,
    octet[1:0] == 2'd0 && (|octet[3:2] || octet[5:4] == 2'd0),
    !octet[0] && (octet[1] || !octet[2] && (octet[3] || !octet[4] && (octet[5] || !octet[6])))
  };
  assign ones = count_ones(rs1 & {32{in_valid && counting && funct12[1]}});

  // Either answer will do for equal numbers.
  assign {x[31:28], y[31:28]} = comparing ? {rs1[31:28], rs2[31:28]} : 8'd0;
  assign close = comparing && rs1[31:28] == rs2[31:28];
  assign {x[27:0], y[27:0]} = close ? {rs1[27:0], rs2[27:0]} : 56'd0;
  always @* begin
    less = y[0];
    for (int i = 1; i < 31; i++) less = !x[i] && y[i] || (!x[i] || y[i]) && less;
    if (x[31] != y[31]) less = y[31] == funct3[0];
  end
  assign take_rs1 = comparing && less != funct3[1];
  assign take_rs2 = comparing && less == funct3[1];

  // Everything else is a function of two bits, each let through only if it is needed.
  for (genvar k = 0; k < 4; k++) begin : lanes
    logic [7:0] a, b_n;
    logic       keep, fill;
    assign keep = k < 2 && zext || sext && (k == 0 || k == 1 && funct12[0]);
    assign fill = in_valid && (orc && used[k] || sext && !keep && (funct12[0] ? rs1[15] : rs1[7]));
    assign a = rs1[8*k+:8] & {8{logical || take_rs1 || in_valid && keep}};
    assign b_n = ~rs2[8*k+:8] & {8{logical && !funct3[0]}};
    assign simple[8*k+:8] = (a | b_n) & ~(a & b_n & {8{!funct3[1]}}) &
        ~(rs2[8*k+:8] & {8{logical && funct3[0]}}) | rs2[8*k+:8] & {8{take_rs2}} | {8{fill}};
  end

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic result_clk;
  assign result_clk = clk || !in_valid;

  always_ff @(posedge clk) out_valid <= !rst && in_valid;
  always_ff @(posedge result_clk) begin
    illegal <= !legal;
    result  <= simple | rotated | 32'(zeros | ones);
  end
endmodule
