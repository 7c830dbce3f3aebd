// Four words fill a ring of 40 latches, in which the five octets have fixed places, so no bit ever
// moves. An idle queue clocks nothing. The ring is over twice the size that the queue needs.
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
  logic state_clk;
  assign state_clk = clk || !(rst || word_valid || octet_valid);

  for (genvar i = 0; i < 4; i++) begin : g_slot
    logic [9:0] word_l;
    logic       open;

    assign open = !state_clk && (accept && slot_q == 2'(i ^ (i >> 1)));
    always_latch if (open) word_l = word;
    assign ring[10*i+:10] = word_l;
  end

  assign octet = (ring[0+:8] | {8{slot_q != 2'b01}}) & (ring[8+:8] | {8{slot_q != 2'b11}})
               & (ring[16+:8] | {8{slot_q != 2'b10}}) & (ring[24+:8] | {8{!extra_q}})
               & (ring[32+:8] | {8{slot_q != 2'b00 || extra_q}});

  always_ff @(posedge state_clk) begin
    octet_valid <= !rst && (word_valid || !word_ready);
    extra_q     <= !rst && (extra_q ? !octet_ready : accept && slot_q == 2'b10);
    if (rst) slot_q <= 2'b00;
    else if (accept) slot_q <= {slot_q[0], !slot_q[1]};
  end
endmodule
