// The window is a ring in which a sample overwrites the oldest, so only one word in eight is
// clocked and none moves. That takes a clock gate for each word and a selector to read them.
module moving_average (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] sample,
  output logic       out_valid,
  output logic [7:0] average
);
  logic [63:0] ring;
  logic [10:0] sum_q, sum_d, halves, carries;
  logic [7:0]  isolated, oldest, place;
  logic [3:0]  turn_q;
  logic        filled_q, carry;

  // The turn is counted in Johnson's code, so each place is one gate.
  assign average  = sum_q[10:3];
  assign place    = {~turn_q[2:0], turn_q, ~turn_q[3]} & {turn_q, ~turn_q};

  // Between samples the adder keeps its last input, so it does not switch to zero and back.
  always_latch if (in_valid) isolated = sample;

  always @* begin
    oldest = 8'd0;
    for (int i = 0; i < 8; i++) oldest = oldest | (ring[8*i+:8] & {8{place[i]}});
    oldest  = oldest & {8{filled_q}};
    halves  = 11'(isolated) ^ sum_q ^ ~11'(oldest);
    carries = ((11'(isolated) & sum_q) | ((11'(isolated) ^ sum_q) & ~11'(oldest))) << 1 | 11'd1;
    carry   = 1'b0;
    for (int i = 0; i < 11; i++) begin
      sum_d[i] = halves[i] ^ carries[i] ^ carry;
      carry    = (halves[i] & carries[i]) | ((halves[i] ^ carries[i]) & carry);
    end
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic valid_clk, sample_clk, lap_clk;

  assign valid_clk  = clk || !(rst || in_valid != out_valid);
  assign sample_clk = clk || !(rst || in_valid);
  assign lap_clk    = sample_clk || !(rst || place[7]);

  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;
  always_ff @(posedge lap_clk) filled_q <= !rst;

  always_ff @(posedge sample_clk) begin
    sum_q  <= rst ? 11'd0 : sum_d;
    turn_q <= rst ? 4'd0 : {turn_q[2:0], !turn_q[3]};
  end

  for (genvar i = 0; i < 8; i++) begin : g_word
    logic [7:0] word_q;
    logic       word_clk;

    assign word_clk = sample_clk || !place[i];
    always_ff @(posedge word_clk) word_q <= isolated;
    assign ring[8*i+:8] = word_q;
  end
endmodule
