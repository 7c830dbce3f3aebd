// The controls look only at the few opcode bits that tell legal instructions apart. Legality is a
// tree of choices on the opcode that shares its tests for zero, so its path is long.
module rv_decoder (
  input  logic [31:0] instruction,
  output logic        illegal,
  output logic [2:0]  unit,
  output logic [3:0]  alu_op,
  output logic        writes_rd,
  output logic        reads_rs1,
  output logic        reads_rs2
);
  logic [6:2] op;
  logic [2:0] f3;
  logic       legal, plain, f3_zero, rd_zero, funct7_ok, system_ok, memory_ok;

  assign op        = instruction[6:2];
  assign f3        = instruction[14:12];
  assign f3_zero   = f3 == 3'd0;
  assign rd_zero   = instruction[11:7] == 5'd0;
  assign plain     = {instruction[31], instruction[29:25]} == 6'd0;
  assign funct7_ok = plain && (!instruction[30] || (!f3[1] && f3[2] == f3[0]));
  assign system_ok = funct7_ok && f3_zero && rd_zero
                  && {instruction[30], instruction[24:21], instruction[19:15]} == 10'd0;
  assign memory_ok = !(f3[1] && f3[0]) && !(f3[2] && (f3[1] || op[5]));

  always @* begin
    if (op[2] && op[4]) legal = !op[6] && !op[3];
    else if (op[2]) legal = op[6] == op[5] && (op[6] ? op[3] || f3_zero : op[3] && f3_zero);
    else if (op[6]) legal = !op[3] && op[5] && (op[4] ? system_ok : f3[2] || !f3[1]);
    else legal = !op[3] && (op[4] ? funct7_ok || !(op[5] || f3[1:0] == 2'd1) : memory_ok);
  end

  assign illegal = !(legal && &instruction[1:0]);

  logic arithmetic, branch;

  assign arithmetic = op[4] && !op[2];
  assign branch     = op[6] && !op[2];

  assign unit[2] = (op[2] && !op[4]) || (op[6] && op[4]);
  assign unit[1] = reads_rs2 && !op[4];
  assign unit[0] = branch || (!op[5] && !op[4]);

  assign alu_op[3] = (branch && !f3[2])
                  || (arithmetic && instruction[30] && (op[5] || f3[1:0] == 2'd1));
  assign alu_op[2:0] = (f3 & {3{arithmetic}}) | {1'b0, f3[2:1] & {2{branch}}};

  // A legal SYSTEM has an rd of 0.
  assign writes_rd = !rd_zero && !unit[1] && !(op[3] && !op[6]);
  assign reads_rs1 = !op[3] && !(op[4] && (op[2] || op[6]));
  assign reads_rs2 = op[5] && !op[2] && !unit[2];
endmodule
