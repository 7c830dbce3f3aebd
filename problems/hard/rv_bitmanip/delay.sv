// Three stages and a last merge. Counts and the comparison go from nibbles to the whole word as
// trees, ones are summed in carry-save, and the rotator is split in three. It takes some 350
// flops.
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

  localparam int C = 6;
  // {sums, carries} of three numbers.
  function automatic [2*C-1:0] compress(input [C-1:0] p, input [C-1:0] q, input [C-1:0] r);
    logic [C-1:0] carries;
    carries  = p & q | (p | q) & r;
    compress = {p ^ q ^ r, carries[C-2:0], 1'b0};
  endfunction

  function automatic merge(input [3:0] makes, input [3:0] passes);
    merge = makes[3] || passes[3] && makes[2] ||
        &passes[3:2] && (makes[1] || passes[1] && makes[0]);
  endfunction

  logic [2:0] valid_q, illegal_q;
  always_ff @(posedge clk) valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};
  always_ff @(posedge clk) illegal_q <= {illegal_q[1:0], !legal};
  assign out_valid = valid_q[2];
  assign illegal = illegal_q[2];

  // Stage 1. Both kinds of zero count scan upwards: leading zeros see the word mirrored.
  logic [47:0] ones;
  logic [35:0] ones1_q;
  logic [31:0] a_q, b_q, wins, holds;
  logic [15:0] place1_q;
  logic [7:0]  zero1_q, less1_q, most1_q;
  logic [4:0]  amount_q;
  logic [3:0]  truth_q, used_q;
  logic [1:0]  summing_q, keep_q, counting_q, greater_q, extreme_q;
  logic        rotate_q, rev8_q, orc_q, sign_q;
  assign wins = {rs1[31] != rs2[31] && rs2[31] == funct3[0], ~rs1[30:0] & rs2[30:0]};
  assign holds = {rs1[31] == rs2[31], ~rs1[30:0] | rs2[30:0]};

  for (genvar n = 0; n < 8; n++) begin : nibbles
    logic [3:0] a, scan;
    assign a = rs1[4*n+:4];
    assign scan = funct12[0] ? a : {rs1[28-4*n], rs1[29-4*n], rs1[30-4*n], rs1[31-4*n]};
    assign ones[6*n+:6] = {3'd0, &a, !(&a) && (|a[1:0] && |a[3:2] || &a[1:0] || &a[3:2]), ^a};
    always_ff @(posedge clk) begin
      place1_q[2*n+:2] <= {!scan[0] && !scan[1], !scan[0] && (scan[1] || !scan[2])};
      zero1_q[n]       <= scan == '0;
      less1_q[n]       <= merge(wins[4*n+:4], holds[4*n+:4]);
      most1_q[n]       <= &holds[4*n+:4];
    end
  end

  always_ff @(posedge clk) begin
    ones1_q <= {ones[47:36], compress(ones[18+:6], ones[24+:6], ones[30+:6]),
        compress(ones[0+:6], ones[6+:6], ones[12+:6])};
    for (int k = 0; k < 4; k++) used_q[k] <= rs1[8*k+:8] != 8'd0;
    a_q <= rs1;
    b_q <= rs2;
    // A left rotation by n is a right rotation by ~n, and one more.
    amount_q   <= immediate ? funct12[4:0] : funct3[2] ? rs2[4:0] : ~rs2[4:0];
    rotate_q   <= rotate && !funct12[7];
    rev8_q     <= rev8;
    orc_q      <= orc;
    keep_q     <= {zext || sext && funct12[0], zext || sext};
    sign_q     <= sext && (funct12[0] ? rs1[15] : rs1[7]);
    truth_q    <= {4{bitwise}} & {!funct3[0], funct3[1], 1'b0, !funct3[0]} | {2{extreme, 1'b0}};
    extreme_q  <= {extreme_q[0], extreme};
    counting_q <= {counting_q[0], counting && !funct12[1]};
    summing_q  <= {summing_q[0], counting && funct12[1]};
    greater_q  <= {greater_q[0], funct3[1]};
  end

  // The rotator's first step, by 0 to 4 places, has its selects decoded in stage 1.
  logic [4:0] fine_q;
  logic [1:0] low;
  assign low = immediate ? funct12[1:0] : rs2[1:0];
  always_ff @(posedge clk) fine_q <= !rotate || funct12[7] ? 5'd1 : funct3[2] ? 5'd1 << low :
      5'd16 >> rs2[1:0];

  // Stage 2. For a minimum or maximum, `simple_q` has rs2 and `turned_q` has rs1.
  logic [31:0] simple_q, turned, turned_q;
  logic [23:0] four;
  logic [17:0] ones2_q;
  logic [7:0]  place2_q, coarse_q;
  logic [3:0]  keep2_q, fill2_q, keep;
  logic [1:0]  zero2_q, less2_q;
  logic        most2_q, reverse_q;
  assign keep = 4'(keep_q);
  assign four = {compress(ones1_q[18+:6], ones1_q[24+:6], ones1_q[30+:6]),
      compress(ones1_q[0+:6], ones1_q[6+:6], ones1_q[12+:6])};

  always @* begin
    turned = '0;
    for (int n = 0; n < 5; n++) turned |= 32'({a_q, a_q} >> n) & {32{fine_q[n]}};
  end

  for (genvar h = 0; h < 2; h++) begin : halves
    logic [3:0] zero;
    logic [7:0] place;
    assign {zero, place} = {zero1_q[4*h+:4], place1_q[8*h+:8]};
    always_ff @(posedge clk) begin
      zero2_q[h]       <= &zero;
      place2_q[4*h+:4] <= &zero[1:0] ? {1'b1, zero[2], zero[2] ? place[7:6] : place[5:4]} :
          {1'b0, zero[0], zero[0] ? place[3:2] : place[1:0]};
      less2_q[h] <= merge(less1_q[4*h+:4], most1_q[4*h+:4]);
    end
  end

  always_ff @(posedge clk) begin
    simple_q <= a_q & b_q & {32{truth_q[3]}} | a_q & ~b_q & {32{truth_q[2]}} |
        b_q & {32{truth_q[1]}} | ~a_q & ~b_q & {32{truth_q[0]}};
    for (int k = 0; k < 4; k++) fill2_q[k] <= orc_q && used_q[k] || sign_q && !keep[k];
    keep2_q   <= keep;
    ones2_q   <= {four[17:12], compress(four[0+:6], four[6+:6], four[18+:6])};
    turned_q  <= turned;
    coarse_q  <= 8'(rotate_q) << amount_q[4:2] | 8'(extreme_q[0]);
    reverse_q <= rev8_q;
    most2_q   <= &most1_q[7:4];
  end

  // Stage 3.
  logic [31:0] first_q, even_q, odd_q, even, odd;
  logic [11:0] two;
  logic [5:0]  zeros_q, differ_q, makes_q;
  logic        less, take_second_q, take_first_q;
  assign less = less2_q[1] || most2_q && less2_q[0];
  assign two = compress(ones2_q[0+:6], ones2_q[12+:6], ones2_q[6+:6]);

  always @* begin
    {even, odd} = '0;
    for (int n = 0; n < 8; n += 2) begin
      even |= 32'({turned_q, turned_q} >> 4 * n) & {32{coarse_q[n]}};
      odd |= 32'({turned_q, turned_q} >> 4 * n + 4) & {32{coarse_q[n+1]}};
    end
  end

  always_ff @(posedge clk) begin
    for (int k = 0; k < 4; k++)
      first_q[8*k+:8] <= simple_q[8*k+:8] | {8{fill2_q[k]}} | turned_q[8*k+:8] & {8{keep2_q[k]}} |
          turned_q[24-8*k+:8] & {8{reverse_q}};
    even_q   <= even;
    odd_q    <= odd;
    differ_q <= (two[11:6] ^ two[5:0]) & {6{summing_q[1]}};
    makes_q  <= two[11:6] & two[5:0] & {6{summing_q[1]}};
    zeros_q  <= !counting_q[1] ? 6'd0 : &zero2_q ? 6'd32 : zero2_q[0] ?
        {2'b01, place2_q[7:4]} : {2'b00, place2_q[3:0]};
    take_second_q <= !extreme_q[1] || less != greater_q[1];
    take_first_q  <= !extreme_q[1] || less == greater_q[1];
  end

  logic [5:0] carries;
  assign carries[0] = 1'b0;
  for (genvar i = 0; i < 5; i++) assign carries[i+1] = makes_q[i] || differ_q[i] && carries[i];
  assign result = first_q & {32{take_first_q}} | even_q & {32{take_second_q}} | odd_q |
      32'(zeros_q | differ_q ^ carries);
endmodule
