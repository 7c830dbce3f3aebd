// The top seven bits of the output register are the history, so it needs no flops of its own.
// A clock gate holds them between words, and the data is held at zero so that the XORs rest.
module scrambler (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] data,
  output logic        out_valid,
  output logic [15:0] scrambled
);
  logic [22:0] stream;
  logic [15:0] word;
  logic [8:0]  low_q;
  logic [6:0]  high_q;
  assign word = data & {16{in_valid}};
  assign scrambled = {high_q, low_q};
  always @* begin
    stream[6:0] = high_q;
    for (int i = 0; i < 16; i++)
      stream[i+7] = i % 2 == 0 ? word[i] ^ stream[i] ^ stream[i+1] : word[i] ^
          (stream[i+1] ^ stream[i]);
  end

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic word_clk;
  assign word_clk = clk || !(in_valid || rst);

  always_ff @(posedge clk) out_valid <= in_valid && !rst;
  always_ff @(posedge word_clk) low_q <= stream[15:7];
  always_ff @(posedge word_clk) high_q <= stream[22:16] | {7{rst}};
endmodule
