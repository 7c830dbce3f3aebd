// Every result is an OR of the chosen operands, less their AND, XORed with a carry. For AND,
// carries in every place invert a NAND. The comparison and the sum ripple, so the paths are long.
module atomic_unit (
  input  logic        clk,
  input  logic        rst,
  input  logic        valid,
  input  logic [4:0]  funct5,
  input  logic [15:0] memory,
  input  logic [15:0] operand,
  output logic        done,
  output logic [15:0] result
);
  logic [15:0] wins, holds, chosen, both, carries;
  logic        less, add, invert, pick, use_both, use_memory, use_operand;
  assign wins = ~memory & operand;
  assign holds = ~memory | operand;
  assign add = funct5[4:2] == 3'd0 && !funct5[0];

  // Either answer will do for equal numbers.
  always @* begin
    less = operand[0];
    for (int i = 1; i < 15; i++) less = wins[i] || (holds[i] && less);
    if (memory[15] != operand[15]) less = operand[15] == funct5[3];
  end

  assign pick = less ^ funct5[2];
  assign invert = !funct5[4] && &funct5[3:2];
  assign use_both = !funct5[4] && !funct5[0] && (funct5[2] || !funct5[3]);
  assign use_memory = funct5[4] ? pick : !funct5[0];
  assign use_operand = funct5[4] ? !pick : 1'b1;
  assign chosen = memory & {16{use_memory}} | operand & {16{use_operand}} | {16{invert}};
  assign both = memory & operand & {16{use_both}};

  assign carries[0] = invert;
  for (genvar i = 0; i < 15; i++)
    assign carries[i+1] = (add || invert) && (both[i] || (chosen[i] && !both[i] && carries[i]));

  always_ff @(posedge clk) begin
    done   <= !rst && valid;
    result <= (chosen & ~both) ^ carries;
  end
endmodule
