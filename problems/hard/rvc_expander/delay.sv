// Three stages of two small gates: classify the parcel, derive a select for each piece of the
// result, and gate the pieces. Only a NAND of five parts follows. It takes some 200 flops.
module rvc_expander (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] parcel,
  output logic        out_valid,
  output logic        illegal,
  output logic [31:0] instruction
);
  // Fields are named after an instruction, or after the piece of the result that they select.
  typedef struct packed {
    logic addi4spn, lw, sw, word, rd_s8, jal, link, upper, branch, jump, constant, alu, arith;
    logic andi, srai, alu_c, lwsp, swsp, misc, slli, memory, rs2_s, stack, rs1_r, rs1_r8, rd_r;
    logic odd, two_sources, sign, sign_wide, sign_c, sign_jal, sign_upper, sign_branch, offset5;
    logic high, r_zero, r_two, s_zero, sub, reserved, no_r;
  } classes_t;

  typedef struct packed {
    logic jal, branch, addi4spn, lw, lwsp, swsp, rd_s8, addi16sp, lui, indirect, r_zero;
    logic sign_lui, sign_top, sign_jal, rs2_high, rs2_low, rs1_high, rs1_low, rd_high, rd_low;
  } selects_t;

  // Each class may also take in illegal parcels, whose expansion is free.
  classes_t    kind_d, kind_n_q, kind;
  logic [15:0] i, p1_n_q, p1, p;
  logic [1:0]  valid_q;
  logic        q0, alu, misc;

  assign i    = parcel;
  assign q0   = i[1:0] == 2'd0;
  assign alu  = i[0] && i[15:13] == 3'd4;
  assign misc = i[1] && i[15:14] == 2'b10;

  assign kind_d.addi4spn    = q0 && !i[14];
  assign kind_d.lw          = q0 && i[15:14] == 2'b01;
  assign kind_d.sw          = q0 && i[15];
  assign kind_d.word        = q0 && i[14];
  assign kind_d.rd_s8       = q0 && !i[15];
  assign kind_d.jal         = i[14:13] == 2'b01;
  assign kind_d.link        = i[15:13] == 3'b001;
  assign kind_d.upper       = i[15:13] == 3'b011;
  assign kind_d.branch      = i[0] && i[15:14] == 2'b11;
  assign kind_d.jump        = i[14:13] == 2'b01 || (i[0] && i[15:14] == 2'b11);
  assign kind_d.constant    = i[0] && !i[15] && !i[13];
  assign kind_d.alu         = alu;
  assign kind_d.arith       = alu && i[11:10] == 2'd3;
  assign kind_d.andi        = alu && i[11:10] == 2'd2;
  assign kind_d.srai        = alu && i[11:10] == 2'd1;
  assign kind_d.alu_c       = alu && i[11:10] != 2'd3;
  assign kind_d.lwsp        = i[1] && i[15:14] == 2'b01;
  assign kind_d.swsp        = i[1] && i[15:14] == 2'b11;
  assign kind_d.misc        = misc;
  assign kind_d.slli        = i[1] && i[15:14] == 2'b00;
  assign kind_d.memory      = !i[0] && i[14];
  assign kind_d.rs2_s       = (i[1] || (!i[0] && i[15])) && (i[15] || !i[14]);
  assign kind_d.stack       = i[1] ? i[14] : !i[0] && !i[14];
  assign kind_d.rs1_r       = !q0 && i[15:13] == 3'd0;
  assign kind_d.rs1_r8      = (q0 && i[14]) || (i[0] && i[15] && (i[14] || !i[13]));
  assign kind_d.rd_r        = !q0 && !i[15] && (i[14] || !i[13]);
  assign kind_d.odd         = (i[1] && i[15:14] == 2'b00) || &i[15:13];
  assign kind_d.two_sources = i[15] && !i[0];
  assign kind_d.sign        = i[12] && i[0];
  assign kind_d.sign_wide   = i[12] && i[0] && (i[14] || !i[13]);
  assign kind_d.sign_c      = i[12] && i[0] && !i[13] && !(i[15] && i[14]);
  assign kind_d.sign_jal    = i[12] && i[14:13] == 2'b01;
  assign kind_d.sign_upper  = i[15:12] == 4'b0111;
  assign kind_d.sign_branch = i[12] && i[0] && i[15:14] == 2'b11;
  assign kind_d.offset5     = i[12] && !i[0] && (i[14] || !i[15]);
  assign kind_d.high        = i[12] && i[1];
  assign kind_d.r_zero      = i[11:7] == 5'd0;
  assign kind_d.r_two       = i[11:7] == 5'd2;
  assign kind_d.s_zero      = i[6:2] == 5'd0;
  assign kind_d.sub         = i[6:5] == 2'd0;
  assign kind_d.reserved    = i[0] ? i[1] : i[13];
  assign kind_d.no_r        = i[0] && !i[14] && (i[15] || i[13]);

  // The first rank is stored inverted, which saves gates.
  always_ff @(posedge clk) begin
    {out_valid, valid_q} <= rst ? '0 : {valid_q, in_valid};
    {kind_n_q, p1_n_q}   <= ~{kind_d, parcel};
  end

  assign {kind, p1} = ~{kind_n_q, p1_n_q};

  selects_t pick_d, pick_q;

  assign pick_d.jal      = kind.jal;
  assign pick_d.branch   = kind.branch;
  assign pick_d.addi4spn = kind.addi4spn;
  assign pick_d.lw       = kind.lw;
  assign pick_d.lwsp     = kind.lwsp;
  assign pick_d.swsp     = kind.swsp;
  assign pick_d.rd_s8    = kind.rd_s8;
  assign pick_d.addi16sp = kind.upper && kind.r_two;
  assign pick_d.lui      = kind.upper && !kind.r_two;
  assign pick_d.indirect = kind.misc && kind.s_zero;
  assign pick_d.r_zero   = kind.r_zero;
  assign pick_d.sign_lui = kind.sign_upper && !kind.r_two;
  assign pick_d.sign_top = kind.sign_c || (kind.sign_upper && !kind.r_two);
  assign pick_d.sign_jal = kind.sign_jal;
  assign pick_d.rs2_high = kind.constant || kind.alu_c || p1[1];
  assign pick_d.rs2_low  = kind.constant || kind.alu || kind.rs2_s;
  assign pick_d.rs1_high = kind.rs1_r || (kind.misc && (kind.s_zero || kind.high));
  assign pick_d.rs1_low  = kind.rs1_r || kind.rs1_r8 || (kind.misc && (kind.s_zero || kind.high));
  assign pick_d.rd_high  = !(kind.no_r || kind.rd_s8 || (kind.misc && kind.s_zero));
  assign pick_d.rd_low   = kind.rd_r || kind.alu || (kind.misc && !kind.s_zero);

  // `fixed_q` and `extra_q` have the bits of the result that need no select of their own.
  logic [31:0] fixed_q, extra_q;
  logic [3:0]  bad_q;

  always_ff @(posedge clk) begin
    {pick_q, p}        <= {pick_d, p1};
    {fixed_q, extra_q} <= '0;

    fixed_q[31:28] <= {kind.sign, kind.sign_wide, kind.sign_wide, kind.sign_branch};
    extra_q[30]    <= kind.srai || (kind.arith && kind.sub);
    fixed_q[26:25] <= {kind.word && p1[5], kind.offset5};
    fixed_q[23:22] <= {kind.sw || kind.arith, kind.lwsp && p1[4]};
    fixed_q[18]    <= kind.rs1_r8;
    fixed_q[16]    <= kind.stack || (kind.upper && kind.r_two);
    fixed_q[14]    <= kind.alu_c || (kind.arith && !kind.sub);
    fixed_q[13:12] <= {kind.memory || kind.andi, kind.odd || kind.alu_c};
    extra_q[13:12] <= {kind.arith && p1[6], kind.arith && p1[6] && p1[5]};
    fixed_q[10]    <= kind.alu || kind.rd_s8;
    fixed_q[9]     <= (kind.sw && p1[6]) || (kind.swsp && p1[9]);
    fixed_q[7:5]   <= {kind.link || kind.sign_branch, kind.jump,
                       kind.jump || kind.two_sources || kind.arith};
    fixed_q[4:0]   <= {!(kind.jump || kind.memory), kind.jal, kind.jal, 2'b11};

    bad_q[0] <= kind.reserved || (kind.sw && !p1[14]) || (kind.lwsp && kind.r_zero);
    bad_q[1] <= p1[12] && (kind.slli || (kind.alu && !kind.andi));
    bad_q[2] <= kind.upper && kind.s_zero;
    bad_q[3] <= kind.addi4spn && kind.r_zero && kind.sub;
  end

  logic [31:0] fills, jumps, offsets, copies, others;
  logic        jalr, ebreak;

  assign jalr   = pick_q.indirect && !pick_q.r_zero;
  assign ebreak = pick_q.indirect && pick_q.r_zero;

  assign fills = (fixed_q & ~(32'(jalr) << 4)) | extra_q
      | {3'd0, {4{pick_q.sign_top}}, {5{pick_q.sign_lui}}, 20'd0}
      | {11'd0, {9{pick_q.sign_jal}}, 12'd0}
      | {25'd0, pick_q.indirect, pick_q.lui, 2'd0, pick_q.lui, 2'd0};
  assign jumps = {1'b0, {10{pick_q.jal}} & {p[8], p[10:9], p[6], p[7], p[2], p[11], p[5:3]}, 21'd0}
      | {11'd0, ebreak, {3{pick_q.sign_lui}}, {5{pick_q.lui}} & p[6:2], 2'd0,
         {2{pick_q.branch}} & p[4:3], 8'd0}
      | {29'd0, jalr, 2'd0};
  assign offsets = {3'd0, {5{pick_q.addi16sp}} & {p[4:3], p[5], p[2], p[6]}, 24'd0}
      | {2'd0, {8{pick_q.addi4spn}} & {p[10:7], 1'b0, p[11], p[5], p[6]}, 22'd0}
      | {22'd0, {3{pick_q.rd_s8}} & p[4:2], 7'd0};
  assign copies = {4'd0, {2{pick_q.lwsp}} & p[3:2] | {2{pick_q.swsp}} & p[8:7], 26'd0}
      | {7'd0, {2{pick_q.rs2_high}} & p[6:5], {3{pick_q.rs2_low}} & p[4:2], 20'd0}
      | {12'd0, {2{pick_q.rs1_high}} & p[11:10], {3{pick_q.rs1_low}} & p[9:7], 15'd0}
      | {20'd0, {2{pick_q.rd_high}} & p[11:10], {3{pick_q.rd_low}} & p[9:7], 7'd0};

  assign others = {4'd0, {3{pick_q.branch}} & {p[6:5], p[2]},
                   {3{pick_q.lw}} & {p[11:10], p[6]}, 22'd0}
      | {24'd0, jalr && p[12], 7'd0};

  logic [159:0] parts_n_q;
  logic [1:0]   legal_q;

  always_ff @(posedge clk) begin
    parts_n_q <= ~{fills, jumps, offsets, copies, others};
    legal_q   <= ~{|bad_q[1:0], !p[12] && (|bad_q[3:2] || ebreak)};
  end

  assign illegal     = !(&legal_q);
  assign instruction = ~(parts_n_q[159:128] & parts_n_q[127:96] & parts_n_q[95:64]
                         & parts_n_q[63:32] & parts_n_q[31:0]);
endmodule
