// Keeps the last word and the top of the one before, unshifted and behind a gated clock. The octet
// is one of five windows on them, chosen in two steps on the way to the output.
module gearbox (
  input  logic       clk,
  input  logic       rst,
  input  logic       word_valid,
  input  logic [9:0] word,
  input  logic       octet_ready,
  output logic       word_ready,
  output logic       octet_valid,
  output logic [7:0] octet
);
  logic [15:0] bits_q;
  logic [9:0]  window;
  logic [1:0]  phase_q;  // words taken, in Gray code
  logic        extra_q, accept, newest, middle, oldest, odd, even;

  assign word_ready = !octet_valid || (octet_ready && !extra_q);
  assign accept     = word_valid && word_ready;

  // The octet starts at bit 6, 4, 2, 0 and then 8.
  assign middle = phase_q[0];
  assign oldest = phase_q == 2'b10 || extra_q;
  assign newest = !middle && !oldest;
  assign odd    = ^phase_q;
  assign even   = !odd && octet_valid;

  assign window[7:0] = (bits_q[7:0] & {8{oldest}}) | (bits_q[11:4] & {8{middle}})
                     | (bits_q[15:8] & {8{newest}});
  assign window[9:8] = (bits_q[9:8] & {2{oldest}}) | (bits_q[13:12] & {2{middle}});
  assign octet       = (window[9:2] & {8{odd}}) | (window[7:0] & {8{even}});

  always_ff @(posedge clk) begin
    octet_valid <= !rst && (word_valid || !word_ready);
    extra_q     <= !rst && (extra_q ? !octet_ready : accept && phase_q == 2'b10);
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic word_clk;
  assign word_clk = clk || !(rst || accept);

  always_ff @(posedge word_clk) begin
    bits_q  <= {word, bits_q[15:10]};
    phase_q <= rst ? 2'b00 : {phase_q[0], !phase_q[1]};
  end
endmodule
