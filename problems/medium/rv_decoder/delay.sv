// Each way to be illegal is a short term of its own, and one OR gathers them. The controls look
// only at the few opcode bits that tell legal instructions apart. The terms share little.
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
  logic [3:0] faults;
  logic       rd_zero, has_funct7;

  assign op         = instruction[6:2];
  assign f3         = instruction[14:12];
  assign rd_zero    = instruction[11:7] == 5'd0;
  assign has_funct7 = op[4] && !op[2] && (op[5] || f3[1:0] == 2'd1);

  assign faults[0] = !(&instruction[1:0]) || (op[6] && !op[5]) || (op[3] && (!op[2] || op[4]))
                  || (op[2] && (op[4] ? op[6] : !op[6] && (op[5] || !op[3])));
  assign faults[1] = (has_funct7 && (instruction[31] || |instruction[29:25]))
                  || (has_funct7 && instruction[30] && (f3[1] || f3[2] != f3[0]));
  assign faults[2] = op[6] && op[4]
                  && (!rd_zero || |f3
                      || |{instruction[30], instruction[24:21], instruction[19:15]});
  assign faults[3] = !op[4] && ((op[2] && op[6] != op[3] && |f3)
                  || (!op[6] && ((f3[1] && (f3[0] || f3[2])) || (f3[2] && op[5])))
                  || (op[6] && !op[3] && f3[1] && !f3[2]));
  assign illegal   = |faults;

  logic arithmetic, branch;

  assign arithmetic = op[4] && !op[2];
  assign branch     = op[6] && !op[2];

  assign unit[2] = (op[2] && !op[4]) || (op[6] && op[4]);
  assign unit[1] = op[5] && !op[4] && !op[2];
  assign unit[0] = op[6] ? !op[2] : !op[5] && !op[4];

  assign alu_op[3] = (branch && !f3[2])
                  || (arithmetic && instruction[30] && (op[5] || f3[1:0] == 2'd1));
  assign alu_op[2:0] = (f3 & {3{arithmetic}}) | {1'b0, f3[2:1] & {2{branch}}};

  // A legal SYSTEM has an rd of 0.
  assign writes_rd = !rd_zero && !unit[1] && !(op[3] && !op[6]);
  assign reads_rs1 = !op[3] && !(op[4] && (op[2] || op[6]));
  assign reads_rs2 = op[5] && !op[2] && !(op[6] && op[4]);
endmodule
