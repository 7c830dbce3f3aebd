// Registers the 16-bit parcel, not its expansion, and decodes behind it. Fields are built from
// classes that ignore illegal parcels. The outputs come late.
module rvc_expander (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] parcel,
  output logic        out_valid,
  output logic        illegal,
  output logic [31:0] instruction
);
  logic [15:0] p;
  logic addi4spn, lw, sw, addi, jal, li, addi16sp, lui, shift, andi, arith, branch;
  logic slli, lwsp, jalr, add, ebreak, swsp, q0, q1, q2, alu, upper, misc, r_zero, s_zero, bad;

  logic [2:0] kind_q;
  always_ff @(posedge clk) kind_q <= parcel[15:13];

  logic [10:0] fields_q;
  always_ff @(posedge clk) fields_q <= parcel[12:2];

  logic [1:0] quadrant_q, quadrant_n_q;
  always_ff @(posedge clk) quadrant_n_q <= ~parcel[1:0];
  assign quadrant_q = ~quadrant_n_q;
  assign p = {kind_q, fields_q, quadrant_q};

  always_ff @(posedge clk) out_valid <= !rst && in_valid;

  // Each class may also take in illegal parcels, whose expansion is free.
  assign q0       = !p[1] && !p[0];
  assign q1       = p[0];
  assign q2       = p[1];
  assign r_zero   = p[11:7] == '0;
  assign s_zero   = p[6:2] == '0;
  assign addi4spn = q0 && !p[14];
  assign lw       = q0 && p[15:14] == 2'b01;
  assign sw       = q0 && p[15];
  assign addi     = q1 && p[15:13] == 3'd0;
  assign jal      = q1 && p[14:13] == 2'b01;
  assign li       = q1 && p[15:13] == 3'd2;
  assign upper    = p[15:13] == 3'd3;
  assign addi16sp = upper && p[11:7] == 5'd2;
  assign lui      = upper && !addi16sp;
  assign alu      = q1 && p[15:13] == 3'd4;
  assign shift    = alu && !p[11];
  assign andi     = alu && p[11:10] == 2'd2;
  assign arith    = alu && p[11:10] == 2'd3;
  assign branch   = q1 && p[15:14] == 2'b11;
  assign slli     = q2 && p[15:14] == 2'b00;
  assign lwsp     = q2 && p[15:14] == 2'b01;
  assign misc     = q2 && p[15:14] == 2'b10;
  assign swsp     = q2 && p[15:14] == 2'b11;
  assign jalr     = misc && s_zero && !r_zero;
  assign ebreak   = misc && s_zero && r_zero;
  assign add      = misc && !s_zero;

  assign bad = p[1] && p[0] || !q1 && p[13] || q0 && p[15:14] == 2'b10
      || addi4spn && !p[12] && r_zero && p[6:5] == '0 || upper && !p[12] && s_zero
      || p[12] && (shift || arith || slli) || lwsp && r_zero || ebreak && !p[12];

  logic       sign, rd_r, rd_r8, rs1_r, rs1_r8, rs2_s, rs2_low, store;
  logic [6:0] top, opcode;
  logic [4:0] rs2, rs1, rd;
  logic [2:0] funct3;

  assign sign    = p[12] && q1;
  assign store   = sw || swsp;
  assign rd_r    = addi || li || upper || slli || lwsp || add;
  assign rs1_r   = addi || addi16sp || slli || misc && (p[12] || s_zero);
  assign rs1_r8  = q0 && p[14] || q1 && p[15] && !jal;
  assign rs2_s   = addi || li || shift || andi || slli || misc || swsp;
  assign rs2_low = rs2_s || sw || arith;

  assign top = {7{sign && !jal && !branch && !addi16sp}}
      | {sign, shift && p[10] || arith && p[6:5] == 2'd0, 4'd0, p[12] && !q1 && !misc}
      | {7{jal}} & {1'b0, p[8], p[10:9], p[6], p[7], p[2]}
      | {7{branch}} & {1'b0, {3{p[12]}}, p[6:5], p[2]}
      | {7{addi16sp}} & {1'b0, {2{p[12]}}, p[4:3], p[5], p[2]}
      | {7{addi4spn}} & {2'b00, p[10:7], 1'b0}
      | {5'd0, q0 && p[14] && p[5], 1'b0}
      | {7{lwsp}} & {4'd0, p[3:2], 1'b0}
      | {7{swsp}} & {4'd0, p[8:7], 1'b0};
  assign rs2 = {{2{rs2_s || lwsp}} & p[6:5], {3{rs2_low}} & p[4:2]}
      | {addi16sp && p[6], sw || arith, lwsp && p[4], 1'b0, ebreak}
      | {5{addi4spn}} & {p[11], p[5], p[6], 2'b00}
      | {5{lw}} & {p[11:10], p[6], 2'b00}
      | {5{jal}} & {p[11], p[5:3], p[12]}
      | {5{lui && p[12]}};
  assign rs1 = {{2{rs1_r}} & p[11:10], {3{rs1_r || rs1_r8}} & p[9:7]}
      | {1'b0, rs1_r8, 1'b0, addi4spn || q2 && p[14], 1'b0}
      | {5{jal && p[12]}}
      | {5{lui}} & {{3{p[12]}}, p[6:5]};
  assign funct3 = {3{jal && p[12] || andi}}
      | {3{lui}} & p[4:2]
      | {3{arith}} & {p[6] || p[5], p[6], p[6] && p[5]}
      | {shift, !q1 && p[14], shift || slli || branch && p[13]};
  assign rd = {{2{rd_r || store || branch}} & p[11:10], {3{rd_r || alu}} & p[9:7]}
      | {5{q0 && !p[15]}} & {2'b01, p[4:2]}
      | {1'b0, alu, sw && p[6] || swsp && p[9], 1'b0, jal && !p[15] || jalr && p[12]}
      | {5{branch}} & {2'b00, p[4:3], p[12]};
  assign opcode = {
    jal || branch || jalr || ebreak,
    jal || branch || misc || store || lui || arith,
    !(jal || branch || jalr || !q1 && p[14]),
    jal,
    jal || jalr || lui,
    2'b11
  };

  assign illegal     = bad;
  assign instruction = {top, rs2, rs1, funct3, rd, opcode};
endmodule
