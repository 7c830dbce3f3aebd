// A self-oscillating sixth-order loop with no multiplier and no interpolator. The held sample goes into the first
// integrator in a pattern of pulses whose mean is the gain. Each integrator is cut into short prefix adders, and hands
// its unfinished carries to the next, so the cuts add no delay to the loop. The price is a row of full adders in each.
module class_d_modulator (
    input  logic        clk,
    input  logic        rst,

    input  logic        s_axis_tvalid,
    output logic        s_axis_tready,
    input  logic [23:0] s_axis_tdata,

    input  logic        psel,
    input  logic        penable,
    input  logic        pwrite,
    input  logic [3:0]  paddr,
    input  logic [7:0]  pwdata,
    output logic [7:0]  prdata,

    input  logic        fault,
    input  logic        sense,
    output logic        gate_high,
    output logic        gate_low
);
  logic [5:0] phase_q;
  logic running, long_dead, negative, skip_q, loud, restart;
  logic [7:0] gain;
  logic [19:0] signal;
  logic [8:0] fast, damping, slow;

  always_ff @(posedge clk) begin
    phase_q <= rst ? 6'd0 : phase_q + 6'd1;
    s_axis_tready <= !rst && phase_q == 6'd62;
    skip_q <= phase_q[1:0] == 2'd2;
  end

  class_d_registers registers (
      .clk, .rst, .psel, .penable, .pwrite, .paddr, .pwdata, .prdata, .fault,
      .slot(s_axis_tready), .has_sample(s_axis_tvalid), .running, .long_dead, .gain
  );

  class_d_volume volume (
      .clk, .rst, .phase(phase_q), .take(s_axis_tready && s_axis_tvalid),
      .sample(s_axis_tdata[23:5]), .gain, .signal, .negative
  );

  class_d_loop_filter loop_filter (
      .clk, .running, .long_dead, .slot(s_axis_tready), .skip(skip_q), .signal, .negative, .sense,
      .fast, .damping, .slow, .loud, .restart
  );

  class_d_bridge bridge (
      .clk, .rst, .running, .long_dead, .sense, .fast, .damping, .slow, .loud, .restart, .negative,
      .gate_high, .gate_low
  );
endmodule

// A Kogge-Stone adder whose carry chain is cut below each bit that is set in CUTS.
module class_d_adder #(
    parameter int WIDTH = 9,
    parameter logic [WIDTH-1:0] CUTS = '0
) (
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic [WIDTH-1:0] carries_in,
    output logic [WIDTH-1:0] sum,
    output logic [WIDTH-1:0] carries_out
);
  logic [WIDTH-1:0] generates, passes;

  always @* begin
    generates = (a & b) | ((a | b) & carries_in & CUTS);
    passes = (a | b) & ~CUTS;
    for (int span = 1; span < 16; span *= 2) begin
      generates = generates | (passes & (generates << span));
      passes = passes & (passes << span);
    end
    sum = a ^ b ^ (((generates << 1) & ~CUTS) | (carries_in & CUTS));
    carries_out = (generates << 1) & CUTS;
  end
endmodule

// Adds a + b + carry in each cycle. The total is value + pending, and pending has bits only at the cuts.
module class_d_integrator #(
    parameter int WIDTH = 9,
    parameter logic [WIDTH-1:0] CUTS = '0
) (
    input  logic             clk,
    input  logic             load,
    input  logic [WIDTH-1:0] start,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic             carry,
    output logic [WIDTH-1:0] value,
    output logic [WIDTH-1:0] pending
);
  logic [WIDTH-1:0] value_d, pending_d;
  wire [WIDTH-1:0] majority = (value & a) | ((value | a) & b);

  class_d_adder #(WIDTH, CUTS) adder (value ^ a ^ b, {majority[WIDTH-2:0], carry}, pending, value_d, pending_d);

  always_ff @(posedge clk) begin
    value <= load ? start : value_d;
    pending <= load ? '0 : pending_d;
  end
endmodule

// The APB registers, and the ramp of the gain.
module class_d_registers (
    input  logic       clk,
    input  logic       rst,
    input  logic       psel,
    input  logic       penable,
    input  logic       pwrite,
    input  logic [3:0] paddr,
    input  logic [7:0] pwdata,
    output logic [7:0] prdata,
    input  logic       fault,
    input  logic       slot,
    input  logic       has_sample,
    output logic       running,
    output logic       long_dead,
    output logic [7:0] gain
);
  localparam logic [3:0] CONTROL = 4'h0, VOLUME = 4'h4, GAIN = 4'h8, STATUS = 4'hc;

  logic enable_q, mute_q, underrun_q, fault_q;
  logic [7:0] volume_q, target_q;
  logic [4:0] above_q, below_q;

  wire write = psel && penable && pwrite;
  wire clear = write && paddr == STATUS;
  assign running = enable_q && !fault_q;

  always_ff @(posedge clk) begin
    if (rst) begin
      {long_dead, mute_q, enable_q} <= 3'd0;
      volume_q <= 8'd128;
      target_q <= 8'd128;
    end else if (write && paddr == CONTROL) begin
      {long_dead, mute_q, enable_q} <= pwdata[2:0];
      target_q <= pwdata[1] ? 8'd0 : volume_q;
    end else if (write && paddr == VOLUME) begin
      volume_q <= pwdata;
      target_q <= mute_q ? 8'd0 : pwdata;
    end
    underrun_q <= !rst && ((slot && !has_sample) || (underrun_q && !(clear && pwdata[0])));
    fault_q <= !rst && (fault || (fault_q && !(clear && pwdata[1])));
  end

  function automatic logic exceeds(input logic [4:0] a, input logic [4:0] b);
    logic [4:0] wins, holds;
    wins = a & ~b;
    holds = a | ~b;
    exceeds = wins[4] | (holds[4] & wins[3]) | (&holds[4:3] & (wins[2] | (holds[2] & wins[1])))
        | (&holds[4:1] & wins[0]);
  endfunction

  // The upper five bits of the gain count towards the target's. The lower three jump once the target is within 8.
  wire up = exceeds(target_q[7:3], gain[7:3]);
  wire down = exceeds(gain[7:3], target_q[7:3]);
  wire level = target_q[7:3] == gain[7:3];
  wire behind = exceeds({2'd0, gain[2:0]}, {2'd0, target_q[2:0]});
  logic top_q, bottom_q;
  wire near = level || (behind ? target_q[7:3] == above_q && !top_q : target_q[7:3] == below_q && !bottom_q);
  wire stop = rst || !running;
  wire step = slot && !stop;

  always_ff @(posedge clk) begin
    above_q <= gain[7:3] + 5'd1;
    below_q <= gain[7:3] - 5'd1;
    top_q <= &gain[7:3];
    bottom_q <= gain[7:3] == 5'd0;
    gain[7:3] <= {5{up && step}} & above_q | {5{down && step}} & below_q | {5{(level || !slot) && !stop}} & gain[7:3];
    gain[2:0] <= stop ? 3'd0 : slot && near ? target_q[2:0] : gain[2:0];
  end

  always_comb begin
    case (paddr)
      CONTROL: prdata = {5'd0, long_dead, mute_q, enable_q};
      VOLUME:  prdata = volume_q;
      GAIN:    prdata = gain;
      STATUS:  prdata = {6'd0, fault_q, underrun_q};
      default: prdata = 8'd0;
    endcase
  end
endmodule

// Two binary rate multipliers, with a period of 32 cycles. Even cycles give the sample times 4, as often as the
// gain's upper nibble says. Odd cycles give it times 1/4, as often as the lower nibble says.
module class_d_volume (
    input  logic        clk,
    input  logic        rst,
    input  logic [5:0]  phase,
    input  logic        take,
    input  logic [18:0] sample,
    input  logic [7:0]  gain,
    output logic [19:0] signal,  // 17 fraction bits
    output logic        negative
);
  logic [18:0] sample_q;
  logic [7:0] gain_q;
  logic [3:0] turn_q;
  logic copy_q, coarse_q, fine_q;

  // Three registers lie between the phase and the signal, so the turns are decoded ahead of time.
  wire [4:0] ahead = phase[4:0] + 5'd3;
  wire [18:0] newest = take ? sample : sample_q;

  always_ff @(posedge clk) begin
    sample_q <= rst ? 19'd0 : newest;
    copy_q <= phase == 6'd60;
    if (rst) gain_q <= 8'd0;
    else if (copy_q) gain_q <= gain;
    turn_q <= {!ahead[1], ahead[2:1] == 2'b01, ahead[3:1] == 3'b011, ahead[4:1] == 4'b0111};
    coarse_q <= !phase[0] && |(turn_q & gain_q[7:4]);
    fine_q <= phase[0] && |(turn_q & gain_q[3:0]);
    signal <= {20{coarse_q}} & {newest, 1'b0} | {20{fine_q}} & {{4{sample_q[18]}}, sample_q[18:3]};
  end

  assign negative = sample_q[18];
endmodule

// With v = +1 or -1 for the node, each cycle adds
//
//     to s0: signal - v                          to s3: s2/16 - 29/16 v
//     to s1: s0/16 - 37/16 v                     to s4: s3/16 - s5/128
//     to s2: s1/16 - 27/8 v - 3/1024 s3          to s5: s4/16, in three cycles of four
//
// That gives two poles at 0 Hz, and resonators at 13 and 19 kHz. A constant error in any line but the first does no
// harm, so one's complements stand for negations. All words are two's complement, and bit 0 has the weight 1.
module class_d_loop_filter (
    input  logic        clk,
    input  logic        running,
    input  logic        long_dead,
    input  logic        slot,
    input  logic        skip,
    input  logic [19:0] signal,
    input  logic        negative,
    input  logic        sense,
    output logic [8:0]  fast,     // s3, in eighths
    output logic [8:0]  damping,  // s4/16
    output logic [8:0]  slow,     // s5/4
    output logic        loud,
    output logic        restart
);
  logic [6:-17] s0, c0;
  logic [6:-15] s1, c1;
  logic [6:-12] s2, c2;
  logic [5:-11] s3, c3;
  logic [5:-8] s4, c4;
  logic [6:-6] s5;
  logic [5:-3] triple_d, triple_q;
  logic [6:0] feed0_q;
  logic [9:0] feed1_q;
  logic [8:0] feed2_q, feed3_q;
  logic calm_q, fresh_q, s5_enable_l;

  always_latch if (!clk) s5_enable_l = calm_q || !skip;

  wire [4:0] start0 = fresh_q ? 5'd0 : negative ? (long_dead ? -5'd8 : -5'd7) : (long_dead ? 5'd8 : 5'd7);
  wire [3:0] start1 = fresh_q ? 4'd0 : negative ? -4'd3 : 4'd3;
  wire [3:0] start2 = fresh_q ? 4'd0 : negative ? (long_dead ? -4'd1 : -4'd2) : (long_dead ? 4'd1 : 4'd2);

  class_d_integrator #(24, 24'h020840) stage0 (
      .clk, .load(restart), .start({start0, 19'd0}), .value(s0), .pending(c0),
      .a({{4{signal[19]}}, signal}), .b({feed0_q, 17'd0}), .carry(1'b0)
  );
  class_d_integrator #(22, 22'h010080) stage1 (
      .clk, .load(restart), .start({start1, 18'd0}), .value(s1), .pending(c1),
      .a({{4{s0[6]}}, s0[6:-11]}), .b({feed1_q, c0[0:-11]}), .carry(1'b0)
  );
  class_d_integrator #(19, 19'h01040) stage2 (
      .clk, .load(restart), .start({start2, 15'd0}), .value(s2), .pending(c2),
      .a({{4{s1[6]}}, s1[6:-8]}), .b({feed2_q, c1[1], triple_q[5], ~triple_q[4:-3]}),
      .carry(c1[-8])
  );
  class_d_integrator #(17, 17'h00080) stage3 (
      .clk, .load(restart), .start(17'd0), .value(s3), .pending(c3),
      .a({{3{s2[6]}}, s2[6:-7]}), .b({feed3_q, c2[0:-7]}), .carry(1'b0)
  );
  class_d_integrator #(14, 14'h0040) stage4 (
      .clk, .load(calm_q), .start(14'd0), .value(s4), .pending(c4),
      .a({{4{s3[5]}}, s3[5:-4]}), .b(~{{6{s5[6]}}, s5[6:-1]}), .carry(c3[-4])
  );
  class_d_integrator #(13, 13'h0020) stage5 (
      .clk(clk & s5_enable_l), .load(calm_q), .start(13'd0), .value(s5), .pending(),
      .a({{5{s4[5]}}, s4[5:-2]}), .b(13'd0), .carry(c4[-2])
  );

  class_d_adder times3 (s3[5:-3], {s3[5], s3[5:-2]}, 9'd0, triple_d, );
  assign fast = s3[5:-3];
  assign damping = {{4{s4[5]}}, s4[5:1]};
  assign slow = {s5[6], s5[6:-1]};

  // A swing of s3 beyond 20 clears the last resonator, which leaves a more stable loop. An overload holds the filter
  // until the next slot near its steady state for 0.7, with the sign of the sample. A stop holds it at 0.
  wire [2:0] swing = s3[4:2] ^ {3{s3[5]}};
  wire overload = s0[6:4] == 3'b011 || s0[6:4] == 3'b100 || s1[6:2] == 5'b01111 || s1[6:2] == 5'b10000 || &swing[2:1];

  always_ff @(posedge clk) begin
    // The feeds matter only outside a stop. Resting in different ways keeps their registers, and their loads, apart.
    feed0_q <= sense ? -7'd1 : 7'd1;
    feed1_q <= sense && running ? -10'd19 : 10'd18;
    feed2_q <= sense || !running ? -9'd14 : 9'd13;
    feed3_q <= sense == running ? -9'd15 : 9'd14;
    triple_q <= triple_d;
    fresh_q <= !running || (fresh_q && restart);
    // s1 follows the signal, times 54.
    loud <= s1[6] != s1[5] || s1[6:2] == 5'b00111 || s1[6:2] == 5'b11000;
    calm_q <= restart || (swing[2] && swing[1:0] != 2'd0);
    restart <= !running || (restart ? !slot : overload);
  end
endmodule

// Flips the bridge when the filter's output passes a threshold, which falls as the pulse gets longer. The threshold is
// lower for a loud signal, and when the inductor's current is likely to hold the node back in the next dead time.
// During a restart of the filter, the bridge stays on the side of the sample.
module class_d_bridge (
    input  logic       clk,
    input  logic       rst,
    input  logic       running,
    input  logic       long_dead,
    input  logic       sense,
    input  logic [8:0] fast,
    input  logic [8:0] damping,
    input  logic [8:0] slow,
    input  logic       loud,
    input  logic       restart,
    input  logic       negative,
    output logic       gate_high,
    output logic       gate_low
);
  logic high_q, first_q, on_q, late_q, if_below_q, if_above_q;
  logic [6:0] threshold_q, threshold_d;  // sixteenths, complemented while the low side is on
  logic [8:0] lean_q, offset_q, offset_d, total;

  wire [8:0] threshold = {{3{threshold_q[6]}}, threshold_q[6:1]};
  wire [8:0] majority = (slow & threshold) | ((slow | threshold) & lean_q);

  class_d_adder #(7) count (threshold_q, high_q ? -7'd1 : 7'd1, 7'd0, threshold_d, );
  class_d_adder gather (slow ^ threshold ^ lean_q, majority << 1, 9'd0, offset_d, );
  class_d_adder compare (fast, offset_q, 9'd0, total, );

  wire stop = rst || !running;
  wire late = sense != high_q;
  wire [6:0] initial_threshold = late_q ? (late ? -7'd11 : -7'd7) : (late ? 7'd21 : 7'd25);
  wire forced = threshold_q[6:4] == (high_q ? 3'b100 : 3'b011) || (restart && high_q == negative);
  wire flip = on_q && (total[8] ? if_below_q : if_above_q);

  always_ff @(posedge clk) begin
    high_q <= !stop && (high_q ^ flip);
    first_q <= stop || flip;
    on_q <= !stop && !flip && !(first_q && long_dead);
    late_q <= !stop && (first_q ? late : late_q);
    threshold_q <= first_q ? initial_threshold ^ {7{!high_q}} : threshold_d;
    lean_q <= damping + (!loud ? 9'd0 : high_q ? -9'd16 : 9'd16);
    offset_q <= offset_d;
    if_below_q <= on_q && (forced || (!restart && high_q));
    if_above_q <= on_q && (forced || (!restart && !high_q));
  end

  assign gate_high = on_q && high_q;
  assign gate_low = on_q && !high_q;
endmodule
