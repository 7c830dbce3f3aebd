// Three stages: decode the fields of the parcel, derive a select for each piece of the result, and
// gate the pieces. Only a NAND of four parts follows. The price is well over a hundred flops.
module rvc_expander (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] parcel,
  output logic        out_valid,
  output logic        illegal,
  output logic [31:0] instruction
);
  logic [15:0] p1_q, p;
  logic [1:0]  valid_q;

  always_ff @(posedge clk) begin
    {out_valid, valid_q} <= rst ? '0 : {valid_q, in_valid};
    p1_q     <= parcel;
  end

  logic addi4spn1_q, addi4spn1_n_q;
  always_ff @(posedge clk) addi4spn1_n_q <= !({parcel[1:0], parcel[14]} == 3'b00_0);
  assign addi4spn1_q = !addi4spn1_n_q;

  logic lw1_q, lw1_n_q;
  always_ff @(posedge clk) lw1_n_q <= !({parcel[1:0], parcel[15:14]} == 4'b00_01);
  assign lw1_q = !lw1_n_q;

  logic sw1_q, sw1_n_q;
  always_ff @(posedge clk) sw1_n_q <= !({parcel[1:0], parcel[15]} == 3'b00_1);
  assign sw1_q = !sw1_n_q;

  logic addi1_q, addi1_n_q;
  always_ff @(posedge clk) addi1_n_q <= !({parcel[0], parcel[15:13]} == 4'b1_000);
  assign addi1_q = !addi1_n_q;

  logic jal1_q, jal1_n_q;
  always_ff @(posedge clk) jal1_n_q <= !(parcel[14:13] == 2'b01);
  assign jal1_q = !jal1_n_q;

  logic li1_q, li1_n_q;
  always_ff @(posedge clk) li1_n_q <= !({parcel[0], parcel[15:13]} == 4'b1_010);
  assign li1_q = !li1_n_q;

  logic upper1_q, upper1_n_q;
  always_ff @(posedge clk) upper1_n_q <= !(parcel[15:13] == 3'b011);
  assign upper1_q = !upper1_n_q;

  logic alu1_q, alu1_n_q;
  always_ff @(posedge clk) alu1_n_q <= !({parcel[0], parcel[15:13]} == 4'b1_100);
  assign alu1_q = !alu1_n_q;

  logic branch1_q, branch1_n_q;
  always_ff @(posedge clk) branch1_n_q <= !({parcel[0], parcel[15:14]} == 3'b1_11);
  assign branch1_q = !branch1_n_q;

  logic slli1_q, slli1_n_q;
  always_ff @(posedge clk) slli1_n_q <= !({parcel[1], parcel[15:14]} == 3'b1_00);
  assign slli1_q = !slli1_n_q;

  logic lwsp1_q, lwsp1_n_q;
  always_ff @(posedge clk) lwsp1_n_q <= !({parcel[1], parcel[15:14]} == 3'b1_01);
  assign lwsp1_q = !lwsp1_n_q;

  logic misc1_q, misc1_n_q;
  always_ff @(posedge clk) misc1_n_q <= !({parcel[1], parcel[15:14]} == 3'b1_10);
  assign misc1_q = !misc1_n_q;

  logic swsp1_q, swsp1_n_q;
  always_ff @(posedge clk) swsp1_n_q <= !({parcel[1], parcel[15:14]} == 3'b1_11);
  assign swsp1_q = !swsp1_n_q;

  logic r_zero1_q;
  always_ff @(posedge clk) r_zero1_q <= parcel[11:7] == 5'd0;

  logic r_two1_q;
  always_ff @(posedge clk) r_two1_q <= parcel[11:7] == 5'd2;

  logic s_zero1_q;
  always_ff @(posedge clk) s_zero1_q <= parcel[6:2] == 5'd0;

  logic reserved1_q, reserved1_n_q;
  always_ff @(posedge clk) reserved1_n_q <= !(parcel[0] ? parcel[1] : parcel[13]
      || {parcel[1], parcel[15:14]} == 3'b0_10);
  assign reserved1_q = !reserved1_n_q;

  // `fixed_q` has the bits of the result that need no select of their own.
  logic [31:0] fixed_q;
  logic [2:0]  bad_q;
  logic        high, shift, andi, arith, lui, jalr;
  logic        fill_top_q, fill_rs2_q, fill_rs1_q, jal_q, branch_q, addi16sp_q, addi4spn_q, lw_q;
  logic        lwsp_q, swsp_q, lui_q, rs2_high_q, rs2_low_q, rs1_high_q, rs1_low_q, rd_high_q;
  logic        rd_low_q, rd_s8_q;

  assign high  = p1_q[12];
  assign shift = alu1_q && !p1_q[11];
  assign andi  = alu1_q && p1_q[11:10] == 2'd2;
  assign arith = alu1_q && p1_q[11:10] == 2'd3;
  assign lui   = upper1_q && !r_two1_q;
  assign jalr  = misc1_q && s_zero1_q && !r_zero1_q;

  always_ff @(posedge clk) begin
    p          <= p1_q;
    fill_top_q <= high && (addi1_q || li1_q || alu1_q || lui);
    fill_rs2_q <= high && lui;
    fill_rs1_q <= high && jal1_q;
    jal_q      <= jal1_q;
    branch_q   <= branch1_q;
    addi16sp_q <= upper1_q && r_two1_q;
    addi4spn_q <= addi4spn1_q;
    lw_q       <= lw1_q;
    lwsp_q     <= lwsp1_q;
    swsp_q     <= swsp1_q;
    lui_q      <= lui;
    rs2_high_q <= addi1_q || li1_q || alu1_q && p1_q[11:10] != 2'd3 || p1_q[1];
    rs2_low_q  <= addi1_q || li1_q || alu1_q || sw1_q || p1_q[1] && !lwsp1_q;
    rs1_high_q <= addi1_q || slli1_q || misc1_q && (high || s_zero1_q);
    rs1_low_q  <= addi1_q || slli1_q || misc1_q && (high || s_zero1_q) || lw1_q || sw1_q
        || alu1_q || branch1_q;
    rd_high_q  <= !(addi4spn1_q || lw1_q || jal1_q || alu1_q || misc1_q && s_zero1_q);
    rd_low_q   <= addi1_q || li1_q || upper1_q || slli1_q || lwsp1_q || alu1_q
        || misc1_q && !s_zero1_q;
    rd_s8_q    <= addi4spn1_q || lw1_q;

    fixed_q[31]    <= high && p1_q[0];
    fixed_q[30]    <= alu1_q && p1_q[10] && (!p1_q[11] || p1_q[6:5] == 2'd0);
    fixed_q[29:27] <= {high && (branch1_q || upper1_q), high && branch1_q, 1'b0};
    fixed_q[26:25] <= {(lw1_q || sw1_q) && p1_q[5], high && !p1_q[0] && !misc1_q};
    fixed_q[24:20] <= {1'b0, sw1_q || arith, lwsp1_q && p1_q[4], 1'b0,
        misc1_q && s_zero1_q && r_zero1_q};
    fixed_q[19:17] <= {1'b0, lw1_q || sw1_q || alu1_q || branch1_q, 1'b0};
    fixed_q[16:15] <= {addi4spn1_q || lwsp1_q || swsp1_q || upper1_q && r_two1_q, 1'b0};
    fixed_q[14]    <= alu1_q && (p1_q[11:10] != 2'd3 || p1_q[6] || p1_q[5]);
    fixed_q[13]    <= !p1_q[0] && p1_q[14] || andi || arith && p1_q[6];
    fixed_q[12]    <= slli1_q || branch1_q && p1_q[13] || shift || andi || alu1_q && &p1_q[6:5];
    fixed_q[11:8]  <= {1'b0, alu1_q || addi4spn1_q || lw1_q, sw1_q && p1_q[6]
        || swsp1_q && p1_q[9], 1'b0};
    fixed_q[7]     <= jal1_q && !p1_q[15] || high && (jalr || branch1_q);
    fixed_q[6]     <= jal1_q || branch1_q || misc1_q && s_zero1_q;
    fixed_q[5]     <= jal1_q || branch1_q || misc1_q || sw1_q || swsp1_q || lui || arith;
    fixed_q[4]     <= !(jal1_q || branch1_q || jalr || !p1_q[0] && p1_q[14]);
    fixed_q[3:0]   <= {jal1_q, jal1_q || jalr || lui, 2'b11};

    bad_q[0] <= reserved1_q || lwsp1_q && r_zero1_q || high && slli1_q;
    bad_q[1] <= !high && (upper1_q && s_zero1_q || misc1_q && s_zero1_q && r_zero1_q);
    bad_q[2] <= high ? alu1_q && p1_q[11:10] != 2'd2 : addi4spn1_q && r_zero1_q && p1_q[6:5] == '0;
  end

  logic [31:0] fills, jumps, offsets, copies;

  assign fills = fixed_q | {1'b0, {6{fill_top_q}}, {5{fill_rs2_q}}, {8{fill_rs1_q}}, 12'd0};
  assign jumps = {1'b0, {11{jal_q}} & {p[8], p[10:9], p[6], p[7], p[2], p[11], p[5:3], p[12]},
      20'd0}
      | {1'b0, branch_q && p[12], 2'd0, {3{branch_q}} & {p[6:5], p[2]}, 25'd0}
      | {12'd0, {8{lui_q}} & {{3{p[12]}}, p[6:2]}, 2'd0, {2{branch_q}} & p[4:3], 8'd0}
      | {7'd0, {3{lw_q}} & {p[11:10], p[6]}, 22'd0};
  assign offsets = {1'b0, addi16sp_q && p[12], 1'b0, {5{addi16sp_q}} & {p[4:3], p[5], p[2], p[6]},
      24'd0}
      | {2'd0, {8{addi4spn_q}} & {p[10:7], 1'b0, p[11], p[5], p[6]}, 22'd0}
      | {22'd0, {3{rd_s8_q}} & p[4:2], 7'd0};
  assign copies = {4'd0, {2{lwsp_q}} & p[3:2] | {2{swsp_q}} & p[8:7], 26'd0}
      | {7'd0, {2{rs2_high_q}} & p[6:5], {3{rs2_low_q}} & p[4:2], 20'd0}
      | {12'd0, {2{rs1_high_q}} & p[11:10], {3{rs1_low_q}} & p[9:7], 15'd0}
      | {20'd0, {2{rd_high_q}} & p[11:10], {3{rd_low_q}} & p[9:7], 7'd0};

  logic [127:0] parts_n_q;
  logic         legal_q;
  always_ff @(posedge clk) {legal_q, parts_n_q} <= ~{|bad_q, fills, jumps, offsets, copies};

  assign illegal     = !legal_q;
  assign instruction = ~(parts_n_q[127:96] & parts_n_q[95:64] & parts_n_q[63:32] & parts_n_q[31:0]);
endmodule
