// Each field takes its selects from two or three opcode bits. The sign is gated once for each
// field, and the selects share terms, so few gates switch. That adds depth.
module rv_immediate (
  input  logic [31:0] instruction,
  output logic [31:0] immediate
);
  logic [31:0] i;
  logic        u, u_or_j, s_or_b, i_or_j, fill_high, fill_low;

  assign i         = instruction;
  assign u         = i[4] && i[2];
  assign u_or_j    = u || i[3];
  assign s_or_b    = i[5] && !i[2];
  assign i_or_j    = !s_or_b && !u;
  assign fill_high = i[31] && !u;
  assign fill_low  = fill_high && !i[3];

  assign immediate[31]    = i[31];
  assign immediate[30:20] = (i[30:20] & {11{u}}) | {11{fill_high}};
  assign immediate[19:12] = (i[19:12] & {8{u_or_j}}) | {8{fill_low}};
  assign immediate[11]    = (i[3] && i[20]) || (i[6] && !i[2] ? i[7] : fill_low);
  assign immediate[10:5]  = i[30:25] & {6{!u}};
  assign immediate[4:1]   = (i[24:21] & {4{i_or_j}}) | (i[11:8] & {4{s_or_b}});
  assign immediate[0]     = (s_or_b && !i[6] && i[7]) || (i_or_j && !i[3] && i[20]);
endmodule
