// One rotator serves both directions, the byte reversal and the search for a leading or trailing
// 1, and brings `rs1` to the few gates a bit that do everything else. Paths are long.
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

  // The number of ones, by chains of full adders: those of one weight, then of their carries.
  function automatic logic [5:0] count_ones(input logic [31:0] word);
    logic [31:0] bits;
    logic        sum, odd;
    bits = word;
    for (int k = 0; k < 5; k++) begin
      sum = 1'b0;
      for (int i = 0; i < 16 >> k; i++) begin
        odd     = bits[2*i] ^ bits[2*i+1];
        bits[i] = odd ? sum : bits[2*i];
        sum     = sum ^ odd;
      end
      count_ones[k] = sum;
    end
    count_ones[5] = bits[0];
  endfunction

  logic [31:0] by16, by8, by4, by2, rotated, wins, holds, simple;
  logic [7:0]  octet;
  logic [5:0]  zeros;
  logic [4:0]  amount;
  logic [4:1]  stays;
  logic [3:0]  used;
  logic [1:0]  first_byte;
  logic        less, take_rs1, trailing;
  for (genvar k = 0; k < 4; k++) assign used[k] = rs1[8*k+:8] != 8'd0;
  assign trailing = funct12[0];
  assign first_byte = trailing ? {used[1:0] == 2'd0, !used[0] && (used[1] || !used[2])} :
      {used[3:2] != 2'd0, used[3] || !used[2] && used[1]};

  // A left rotation is a right rotation by the negated amount. To reverse the bytes, the stage of
  // 16 moves only the odd ones, and the stage of 8 all of them.
  assign amount = counting ? {first_byte, 3'd0} : !rotate ? 5'd0 : rev8 ? 5'd8 : immediate ?
      funct12[4:0] : funct3[2] ? rs2[4:0] : -rs2[4:0];

  // Each way of a stage has its own select, so it maps to an OR-AND, which is smaller than a
  // multiplexer. The two selects are complements whenever the result counts.
  assign stays = ~amount[4:1] & {4{in_valid}};
  for (genvar k = 0; k < 4; k++) begin : swap
    logic odd;
    assign odd = rev8 && k % 2 == 1;
    assign by16[8*k+:8] = (rs1[8*(k^2)+:8] | {8{stays[4] && !odd}}) &
        (rs1[8*k+:8] | {8{amount[4] || odd}});
  end
  assign by8 = {by16[7:0], by16[31:8]} & {32{amount[3]}} | by16 & {32{stays[3]}};
  assign by4 = ({by8[3:0], by8[31:4]} | {32{stays[2]}}) & (by8 | {32{amount[2]}});
  assign by2 = {by4[1:0], by4[31:2]} & {32{amount[1]}} | by4 & {32{stays[1]}};
  assign rotated = {by2[0], by2[31:1]};

  for (genvar i = 0; i < 8; i++) assign octet[i] = trailing ? by8[i] : by8[7-i];
  assign zeros[5] = used == 4'd0;
  assign zeros[4:0] = {5{!zeros[5]}} & {
    first_byte ^ {2{!trailing}},
    octet[3:0] == 4'd0,
    octet[1:0] == 2'd0 && (|octet[3:2] || octet[5:4] == 2'd0),
    !octet[0] && (octet[1] || !octet[2] && (octet[3] || !octet[4] && (octet[5] || !octet[6])))
  };

  // Ling's form takes two bits a step. Either answer will do for equal numbers. `by16` is `rs1`
  // here, and its gates already give the inverse that the comparison needs.
  assign wins = by16 & ~rs2;
  assign holds = by16 | ~rs2;
  always @* begin
    logic more;
    more = by16[0];
    for (int i = 1; i < 31; i += 2) more = &holds[i+:2] && (wins[i] || i > 1 && wins[i-1] || more);
    less = rs1[31] != rs2[31] ? rs2[31] == funct3[0] : !(more || wins[30]);
  end
  assign take_rs1 = less != funct3[1];

  // The rotator's last stage can also give ones. Then rs2 sets or clears bits, a byte at a time.
  for (genvar k = 0; k < 4; k++) begin : lanes
    logic [7:0] a, b, b_n;
    logic       keep, fill, ones, inverts, masks;
    assign keep = rotate || extreme && take_rs1 || k < 2 && zext ||
        sext && (k == 0 || k == 1 && funct12[0]);
    assign fill = orc && used[k] || sext && !keep && (funct12[0] ? rs1[15] : rs1[7]);
    assign ones = !keep && !bitwise;
    assign inverts = !(keep || fill || bitwise && funct3[0]);
    assign masks = !(keep || fill || extreme || bitwise && !funct3[0]);
    assign a = (rotated[8*k+:8] | {8{ones || !amount[0]}}) &
        (by2[8*k+:8] | {8{ones || amount[0]}});
    assign b = rs2[8*k+:8];
    assign b_n = ~b & {8{inverts}};
    assign simple[8*k+:8] = (a | b_n) & ~(a & b_n & {8{!(bitwise && funct3[1])}} | b & {8{masks}});
  end

  always_ff @(posedge clk) begin
    out_valid <= !rst && in_valid;
    illegal   <= !legal;
    result    <= simple | 32'({6{counting}} & (funct12[1] ? count_ones(rs1) : zeros));
  end
endmodule
