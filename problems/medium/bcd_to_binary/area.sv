// Horner's rule on the input that the source holds, four bits of the total a cycle, so one 4-bit
// adder serves. The total's lowest bit is a digit's, and is not stored. A number takes 21 cycles.
module bcd_to_binary (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [23:0] digits,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [19:0] value,
  output logic        invalid
);
  logic [15:0] half_q;  // the total, without its lowest bit
  logic [6:0]  stream;
  logic [5:0]  bad;
  logic [4:0]  takes;
  logic [3:0]  digit, chunk, sum;
  logic [2:0]  behind_q;
  logic [2:0]  place_q;  // both are Johnson counters
  logic [1:0]  phase_q;
  logic        running, carry, carry_q;

  assign out_valid = place_q[2] && !place_q[1];
  assign in_ready  = out_valid && out_ready;
  assign running   = in_valid && !out_valid;

  // A pass starts with the upper three bits of its digit, and the lowest bit of the one before.
  assign takes = {5{phase_q == 2'd0}} & {
    in_valid && !place_q[2] && !place_q[0], !place_q[1] && place_q[0], !place_q[2] && place_q[1],
    place_q[2] && place_q[0], place_q[1] && !place_q[0]
  };

  always @* begin
    digit = 4'd0;
    for (int i = 0; i < 5; i++) digit |= digits[4*i+1+:4] & {4{takes[i]}};
  end

  // The new half is the total, plus four times the total, plus half the digit. That half fills the
  // two empty places, and a 4 is 3 and a carry. A pass leaves `behind_q` and `carry_q` at zero, as
  // does a cycle with no chunk, so they need no reset.
  assign chunk  = half_q[3:0] & {4{in_valid && |place_q[1:0]}}
                | {1'b0, digits[23:21] & {3{takes[4]}}};
  assign stream = {chunk, behind_q | {digit[3], digit[1:0] | {2{digit[2]}}}};

  always @* begin
    carry = carry_q || digit[2];
    for (int i = 0; i < 4; i++) begin
      sum[i] = stream[i] ^ stream[i+2] ^ carry;
      carry  = stream[i] & stream[i+2] | (stream[i] | stream[i+2]) & carry;
    end
  end

  assign value = {sum[2:0], half_q, digits[0]};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk, place_clk;
  assign step_clk  = clk || in_valid && out_valid && !out_ready;
  assign place_clk = step_clk || running && phase_q != 2'b10;

  always_ff @(posedge step_clk) begin
    half_q   <= {sum, half_q[15:4]};
    behind_q <= chunk[3:1];
    carry_q  <= carry;
    phase_q  <= running ? {phase_q[0], !phase_q[1]} : 2'd0;
  end
  always_ff @(posedge place_clk) place_q <= running ? {place_q[1:0], !place_q[2]} : 3'd0;

  for (genvar i = 0; i < 6; i++) assign bad[i] = digits[4*i+3] && |digits[4*i+1+:2];
  assign invalid = |bad;
endmodule
