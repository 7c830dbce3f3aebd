// Registers the code and decodes after it. Shifting ones in takes off 1, and one chain of gates
// then both takes off 32 and negates. The outputs come late. The register's clock stops between
// codes, so nothing moves.
module ulaw_decoder (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  input  logic [7:0]         code,
  output logic               out_valid,
  output logic signed [13:0] sample
);
  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic code_clk;
  assign code_clk = clk || !in_valid;

  logic [7:0] code_q;
  always_ff @(posedge code_clk) code_q <= code;

  logic [12:0] shifted;
  logic [13:1] flip;
  logic [3:0]  step;
  logic [2:0]  segment;
  logic        negative;
  assign {negative, segment, step} = ~code_q;

  always @* begin
    shifted = {8'd1, step, 1'b0};
    if (segment[0]) shifted = {shifted[11:0], 1'b1};
    if (segment[1]) shifted = {shifted[10:0], 2'b11};
    if (segment[2]) shifted = {shifted[8:0], 4'b1111};
  end

  // A negation flips the bits above the lowest 1. A decrement flips those up to it.
  assign flip[1] = negative && segment != 3'd0;
  for (genvar i = 1; i < 5; i++) assign flip[i+1] = flip[i] || negative && shifted[i];
  assign sample[5:0] = {shifted[5] ~^ flip[5], shifted[4:1] ^ flip[4:1], segment != 3'd0};

  logic [12:6] borrow;
  assign borrow[6] = !shifted[5];
  for (genvar i = 6; i < 12; i++) assign borrow[i+1] = borrow[i] && !shifted[i] && segment < 3'd6;
  for (genvar i = 6; i < 13; i++) assign flip[i] = i < 11 ? flip[5] ^ borrow[i] : flip[5];
  assign sample[13:6] = {flip[5], shifted[12:6] ^ flip[12:6]};

  // Clocked only when it changes.
  logic valid_clk;
  assign valid_clk = clk || !(rst || in_valid != out_valid);
  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;
endmodule
