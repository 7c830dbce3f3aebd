// The top seven bits of the output register are the history, so it needs no flops of its own.
// A clock gate holds them between words in place of seven multiplexers.
module scrambler (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] data,
  output logic        out_valid,
  output logic [15:0] scrambled
);
  logic [22:0] stream;
  always @* begin
    stream[6:0] = scrambled[15:9];
    for (int i = 0; i < 16; i++) stream[i+7] = data[i] ^ stream[i+1] ^ stream[i];
  end

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic word_clk;
  assign word_clk = clk || !(in_valid || rst);

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge word_clk) scrambled <= {stream[22:16] | {7{rst}}, stream[15:7]};
endmodule
