// Four words fill a ring of latches, in which the five octets have fixed places, so no bit ever
// moves. Each flop is clocked only to change. It takes 26 latches, where the queue needs 16 bits.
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
  logic [39:0] ring;
  logic [1:0]  slot_q;  // where the next word goes, in Gray code
  logic        extra_q, accept;

  assign word_ready = !octet_valid || (octet_ready && !extra_q);
  assign accept     = word_valid && word_ready;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic word_clk, extra_clk, valid_clk;
  assign word_clk  = clk || !(rst || accept);
  assign extra_clk = clk || !(rst || (extra_q ? octet_ready : accept && slot_q == 2'b10));
  assign valid_clk = clk || !(rst || word_ready && word_valid != octet_valid);

  // A word's low bits have left before the next word but one comes, so the two share latches.
  logic [7:0] even_l;
  logic [5:0] odd_l;
  logic       even_open, odd_open;
  assign even_open = !word_clk && !(^slot_q);
  assign odd_open  = !word_clk && ^slot_q;
  always_latch if (even_open) even_l = word[7:0];
  always_latch if (odd_open) odd_l = word[5:0];

  for (genvar i = 0; i < 4; i++) begin : g_slot
    localparam int Shared = i % 2 == 0 ? 8 : 6;
    logic [9:Shared] top_l;
    logic            open;
    assign open = !word_clk && slot_q == 2'(i ^ (i >> 1));
    always_latch if (open) top_l = word[9:Shared];
    assign ring[10*i+:10] = {top_l, Shared'(i % 2 == 0 ? even_l : 8'(odd_l))};
  end

  assign octet = (ring[0+:8] | {8{slot_q != 2'b01}}) & (ring[8+:8] | {8{slot_q != 2'b11}})
               & (ring[16+:8] | {8{slot_q != 2'b10}}) & (ring[24+:8] | {8{!extra_q}})
               & (ring[32+:8] | {8{slot_q != 2'b00 || extra_q}});

  always_ff @(posedge valid_clk) octet_valid <= !rst && !octet_valid;
  always_ff @(posedge extra_clk) extra_q <= !rst && !extra_q;

  always_ff @(posedge word_clk) slot_q <= rst ? 2'b00 : {slot_q[0], !slot_q[1]};
endmodule
