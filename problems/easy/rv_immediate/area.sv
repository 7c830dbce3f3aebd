// Each field decodes its selects from two or three opcode bits. In the top fields, a bit is one OR
// and one AND, whose other input the whole field shares. Those selects drive many gates.
module rv_immediate (
  input  logic [31:0] instruction,
  output logic [31:0] immediate
);
  logic [31:0] i;
  logic        u, u_or_j, not_u, s_or_b, i_or_j;
  assign i = instruction;
  assign u = i[4] && i[2];
  assign not_u = i[6] || !i[2];
  assign u_or_j = i[3] || i[4] && i[2];
  assign s_or_b = i[5] && !i[2];
  assign i_or_j = i[6] && i[2] || !i[5] && !i[2];

  assign immediate[31] = i[31];
  assign immediate[30:20] = (i[30:20] | {11{!u}}) & {11{i[31] || u}};
  assign immediate[19:12] = (i[19:12] | {8{!u_or_j}}) & {8{i[31] || u_or_j}};
  assign immediate[11] = i[3] && i[20] || i[6] && !i[2] && i[7] || i[31] && !i[3] && i[6] == i[2];
  assign immediate[10:5] = i[30:25] & {6{not_u}};
  assign immediate[4:1] = i[24:21] & {4{i_or_j}} | i[11:8] & {4{s_or_b}};
  assign immediate[0] = s_or_b && !i[6] && i[7] || i_or_j && !i[3] && i[20];
endmodule
