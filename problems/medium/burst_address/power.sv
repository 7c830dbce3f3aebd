// The request waits in latches, and an adder on the way out adds the count of beats to it. So a
// beat clocks only the bits of the count that change. The adder costs area and delay.
module burst_address (
  input  logic        clk,
  input  logic        rst,
  input  logic        start,
  input  logic [11:0] first,
  input  logic [3:0]  length,
  input  logic [1:0]  size,
  input  logic [1:0]  burst,
  input  logic        advance,
  output logic        busy,
  output logic [11:0] address,
  output logic        last
);
  logic [11:0] first_l, base, offset, allowed;
  logic [3:0]  length_q, beat;
  logic [2:0]  step_l;  // the bytes in a beat, or 0 in a fixed burst
  logic        linear_l, moved, carry, both, odd;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic beat_clk, load_clk, busy_clk, count_clk;

  assign beat_clk  = clk || !(rst || (busy ? advance : start));
  assign load_clk  = beat_clk || busy;
  assign busy_clk  = beat_clk || !(rst || !busy || last);
  assign count_clk = beat_clk || !(rst || busy);

  always_latch if (!load_clk) begin
    {first_l, linear_l} = {first, burst[0]};
    step_l              = {size, size == 2'd0} & {3{burst != 2'd0}};
  end

  // Clock gates depend on the length, so it is in flops, which settle while the clock is high.
  always_ff @(posedge load_clk) length_q <= length;
  always_ff @(posedge busy_clk) busy <= !rst && !busy;

  // The first count that has all the ones of the length is the length itself.
  assign last = &(beat | ~length_q);

  assign moved  = beat != 4'd0;
  assign base   = first_l & ~12'({moved && step_l[2], moved && |step_l[2:1]});
  assign offset = 12'(beat & {4{step_l[0]}}) | 12'(beat & {4{step_l[1]}}) << 1
                | 12'(beat & {4{step_l[2]}}) << 2;

  // The bits that a carry may enter.
  assign allowed = {5'h1f, {7{linear_l}}} | 12'({length_q[3:1] & {3{step_l[0]}}, 1'b0})
                 | 12'({{length_q[3:1], 1'b1} & {4{step_l[1]}}, 1'b0})
                 | 12'({{length_q[3:1], 1'b1} & {4{step_l[2]}}, 2'b0});

  always @* begin
    carry = 1'b0;
    for (int i = 0; i < 12; i++) begin
      carry      = carry && allowed[i];
      both       = base[i] && offset[i];
      odd        = (base[i] || offset[i]) && !both;
      address[i] = odd ^ carry;
      carry      = both || (base[i] || offset[i]) && carry;
    end
  end

  // A bit of the count is clocked only when the bits below it all become 0, and the top two rest
  // throughout a short burst. The final beat clears the count.
  logic short_burst;
  assign short_burst = !rst && length_q[3:2] == 2'd0;

  for (genvar i = 0; i < 4; i++) begin : g_beat
    logic bit_clk, bit_d, bit_q;

    if (i == 0) assign bit_clk = count_clk;
    else if (i == 2) assign bit_clk = g_beat[1].bit_clk || (g_beat[1].bit_d || short_burst);
    else assign bit_clk = g_beat[i-1].bit_clk || g_beat[i-1].bit_d;

    assign bit_d   = !rst && !last && !bit_q;
    assign beat[i] = bit_q;

    always_ff @(posedge bit_clk) bit_q <= bit_d;
  end
endmodule
