// One register on a gated clock is both sum and result. A bare carry chain finds the end-around
// carry first, so a single ripple adder is enough. The path runs through both.
module internet_checksum (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] word,
  input  logic        last,
  output logic        out_valid,
  output logic [15:0] checksum
);
  logic [15:0] sum, total;
  logic        more, carry;

  // Stored inverted, which saves gates.
  logic more_n_q;

  assign more = ~more_n_q;

  assign sum = more ? ~checksum : 16'd0;

  always @* begin
    carry = 1'b0;
    for (int i = 0; i < 16; i++) carry = (sum[i] && word[i]) || (carry && (sum[i] || word[i]));
    for (int i = 0; i < 16; i++) begin
      total[i] = sum[i] ^ word[i] ^ carry;
      carry    = (sum[i] && word[i]) || (carry && (sum[i] || word[i]));
    end
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic word_clk;
  assign word_clk = clk || !(in_valid || rst);

  always_ff @(posedge clk) out_valid <= in_valid && last && !rst;

  always_ff @(posedge word_clk) begin
    more_n_q <= ~(!last && !rst);
    checksum <= ~total;
  end
endmodule
