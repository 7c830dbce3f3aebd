// No registers. A narrow shifter gathers the sticky bit as it goes, and its last step also clears
// what is out of range. One chain of majority gates both rounds and negates. The path is long.
// Between offers latches hold the inputs.
module half_to_int (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  output logic               in_ready,
  input  logic [15:0]        half,
  input  logic [1:0]         mode,
  output logic               out_valid,
  input  logic               out_ready,
  output logic signed [15:0] number,
  output logic               invalid,
  output logic               inexact
);
  logic [15:0] held, aligned, flip;  // `aligned` has one fraction bit
  logic [3:0]  keep;
  logic [1:0]  how;
  logic        sign, huge, tiny, fraction, negative, guard, sticky, up, toward, lost;

  always_latch if (in_valid) {how, held} = {mode, half};
  assign sign     = held[15];
  assign huge     = &held[14:11];
  assign tiny     = !held[14] && !(&held[13:11]);
  assign fraction = |held[9:0];
  assign negative = sign && !(huge && held[10] && fraction);
  assign keep     = {held[13] ^ (&held[12:11]), ^held[12:11], held[11:10] ^ 2'b10};

  // The two selects of a step are decoded apart, so that it maps to AND-OR gates. Both can be
  // low only during a reset, when the outputs are ignored.
  logic [15:0] whole, by1, by2, by4;
  logic [2:0]  move;
  assign move    = ~keep[2:0] & {3{!rst}};
  assign whole   = {1'b1, held[9:0], 5'd0};
  assign by1     = whole & {16{keep[0]}} | whole >> 1 & {16{move[0]}};
  assign by2     = (by1 | {16{move[1]}}) & (by1 >> 2 | {16{keep[1]}}) & 16'hfffc;
  assign by4     = by2 & {16{keep[2]}} | by2 >> 4 & {16{move[2]}};
  assign aligned = by4 & {16{keep[3] && !tiny && !huge}}
      | by4 >> 8 & {16{!keep[3] && !tiny && !huge}};
  assign lost    = move[2] && by2[3:0] != 4'd0 || !keep[3] && by4[7:0] != 8'd0;

  assign guard   = aligned[0];
  assign sticky  = tiny ? fraction || |held[13:10] : lost && !huge;
  assign inexact = guard || sticky;
  assign invalid = huge && (!sign || held[10] || fraction);
  assign up      = how[1] ? inexact && how[0] != sign : !how[0] && guard && (sticky || aligned[1]);

  // Rounding up flips the bits up to the lowest 0, and negating those above the lowest 1.
  assign toward  = huge ? !negative : sign;
  assign flip[0] = up || huge && !negative;
  for (genvar i = 0; i < 15; i++)
    assign flip[i+1] = flip[i] && (aligned[i+1] || toward) || aligned[i+1] && toward;
  assign number = {flip[15] ^ huge, aligned[15:1] ^ flip[14:0]};

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
