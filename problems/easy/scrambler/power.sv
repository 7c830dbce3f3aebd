// Only the first seven bits are scrambled before the register. The rest follow from those behind
// it, where nothing moves between words. A flag stands in for the history after a reset.
module scrambler (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] data,
  output logic        out_valid,
  output logic [15:0] scrambled
);
  logic [15:0] word_q;
  logic [6:0]  history;
  logic [5:0]  taps;
  logic        fresh_q;

  assign history = scrambled[15:9];
  assign taps    = (history[6:1] ^ history[5:0]) & {6{!fresh_q}};

  assign scrambled[6:0] = {word_q[6] ^ word_q[0], word_q[5:0]};
  for (genvar i = 7; i < 16; i++) begin : g_bit
    assign scrambled[i] = word_q[i] ^ (scrambled[i-6] ^ scrambled[i-7]);
  end

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic word_clk;
  assign word_clk = clk || !(in_valid || rst);

  // Clocked only when it changes.
  logic valid_clk;
  assign valid_clk = clk || !(rst || in_valid != out_valid);
  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;

  always_ff @(posedge word_clk) begin
    fresh_q <= rst;
    word_q  <= data ^ 16'({history[6] || fresh_q, taps});
  end
endmodule
