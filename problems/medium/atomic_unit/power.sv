// The gates of each operation are held still unless it is asked for. The comparator's lower
// bits are held still too unless the top ones tie, and the result's clock stops while idle.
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
  localparam int LOW = 11;
  logic [15:0] a, b;
  logic        compare, close, less, add, invert, pick, use_memory, use_operand;
  assign compare = valid && funct5[4];
  assign {a[15:LOW], b[15:LOW]} = compare ? {memory[15:LOW], operand[15:LOW]} : '0;
  assign close = compare && a[15:LOW] == b[15:LOW];
  assign {a[LOW-1:0], b[LOW-1:0]} = close ? {memory[LOW-1:0], operand[LOW-1:0]} : '0;

  // Either answer will do for equal numbers.
  always @* begin
    less = b[0];
    for (int i = 1; i < 15; i++) less = !a[i] && b[i] || (!a[i] || b[i]) && less;
    if (a[15] != b[15]) less = b[15] == funct5[3];
  end

  logic [15:0] chosen, both, carries;
  logic        use_both;
  assign add = valid && funct5[4:2] == 3'd0 && !funct5[0];
  assign pick = less ^ funct5[2];
  assign invert = valid && !funct5[4] && &funct5[3:2];
  assign use_both = valid && !funct5[4] && !funct5[0] && (funct5[2] || !funct5[3]);
  assign use_memory = valid && (funct5[4] ? pick : !funct5[0]);
  assign use_operand = valid && (funct5[4] ? !pick : 1'b1);
  assign chosen = memory & {16{use_memory}} | operand & {16{use_operand}} | {16{invert}};
  assign both = memory & operand & {16{use_both}};

  // For AND, carries in every place invert a NAND.
  assign carries[0] = invert;
  for (genvar i = 0; i < 15; i++)
    assign carries[i+1] = (add || invert) && (both[i] || (chosen[i] && !both[i] && carries[i]));

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic result_clk;
  assign result_clk = clk || !valid;

  always_ff @(posedge clk) done <= !rst && valid;
  always_ff @(posedge result_clk) result <= (chosen & ~both) ^ carries;
endmodule
