// One register on a gated clock, with the carry put off to the next addition. The adder's input
// rests between words, and the final increment and the outputs move only for a result. That adds
// gates.
module internet_checksum (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] word,
  input  logic        last,
  output logic        out_valid,
  output logic [15:0] checksum
);
  logic [15:0] sum_q, sum, held, total, shown;
  logic        carry_q, more_q, carry, chain;

  assign sum   = more_q ? sum_q : 16'd0;
  assign held  = in_valid ? word : 16'd0;
  assign shown = out_valid ? sum_q : 16'd0;

  always @* begin
    carry = carry_q && more_q;
    chain = carry_q && out_valid;
    for (int i = 0; i < 16; i++) begin
      total[i]    = sum[i] ^ held[i] ^ carry;
      carry       = (sum[i] && held[i]) || (carry && sum[i] != held[i]);
      checksum[i] = shown[i] == chain;
      chain       = shown[i] && chain;
    end
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic word_clk, packet_clk;

  assign word_clk   = clk || !in_valid;
  assign packet_clk = clk || !(rst || out_valid || (in_valid && (last || !more_q)));

  always_ff @(posedge word_clk) {carry_q, sum_q} <= {carry, total};

  always_ff @(posedge packet_clk) begin
    more_q    <= in_valid && !last && !rst;
    out_valid <= in_valid && last && !rst;
  end
endmodule
