// A self-oscillating sixth-order loop with no multiplier and no interpolator. The held sample goes into the first
// integrator in a pattern of pulses whose mean is the gain. The bridge node is fed back to four integrators, so the
// loop itself removes the images of the hold and makes up for its droop. The price is nearly all of the delay allowed.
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
  logic running, long_dead, negative, node_q, loud, restart;
  logic [7:0] gain;
  logic [19:0] signal;
  logic [8:0] demand;

  always_ff @(posedge clk) begin
    phase_q <= rst ? 6'd0 : phase_q + 6'd1;
    node_q <= sense;
  end

  assign s_axis_tready = &phase_q;

  class_d_registers registers (
      .clk, .rst, .psel, .penable, .pwrite, .paddr, .pwdata, .prdata, .fault,
      .slot(s_axis_tready), .has_sample(s_axis_tvalid), .running, .long_dead, .gain
  );

  class_d_volume volume (
      .clk, .rst, .phase(phase_q), .slot(s_axis_tready), .has_sample(s_axis_tvalid),
      .sample(s_axis_tdata[23:5]), .gain, .signal, .negative
  );

  class_d_loop_filter loop_filter (
      .clk, .running, .long_dead, .slot(s_axis_tready), .skip(&phase_q[1:0]), .signal, .negative, .node(node_q),
      .demand, .loud, .restart
  );

  class_d_bridge bridge (
      .clk, .rst, .running, .long_dead, .sense, .demand, .loud, .restart, .negative, .gate_high, .gate_low
  );
endmodule

module class_d_clock_gate (
    input  logic clk,
    input  logic enable,
    output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule

// A ripple-carry adder, which is smaller than the one that `+` gives.
module class_d_adder #(
    parameter int WIDTH = 8
) (
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    output logic [WIDTH-1:0] sum
);
  for (genvar i = 0; i < WIDTH; i++) begin : place
    wire carry;
    if (i == 0) assign carry = 1'b0;
    else assign carry = a[i-1] ^ b[i-1] ? place[i-1].carry : a[i-1];
    assign sum[i] = a[i] ^ b[i] ^ carry;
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
  logic [7:0] volume_q;
  logic control_clk, volume_clk, coarse_clk, fine_clk;

  wire write = psel && penable && pwrite;
  wire clear = write && paddr == STATUS;
  assign running = enable_q && !fault_q;

  class_d_clock_gate control_gate (.clk, .enable(rst || (write && paddr == CONTROL)), .gated(control_clk));
  class_d_clock_gate volume_gate (.clk, .enable(rst || (write && paddr == VOLUME)), .gated(volume_clk));

  always_ff @(posedge control_clk) {long_dead, mute_q, enable_q} <= rst ? 3'd0 : pwdata[2:0];
  always_ff @(posedge volume_clk) volume_q <= rst ? 8'd128 : pwdata;

  always_ff @(posedge clk) begin
    underrun_q <= !rst && ((slot && !has_sample) || (underrun_q && !(clear && pwdata[0])));
    fault_q <= !rst && (fault || (fault_q && !(clear && pwdata[1])));
  end

  // The upper five bits of the gain count towards the target's. The lower three jump once the target is within 8.
  wire [7:0] target = mute_q ? 8'd0 : volume_q;
  wire [8:0] distance = {1'b0, target} - {1'b0, gain};
  wire near = distance[8:3] == 6'h00 || distance[8:3] == 6'h3f;
  wire [3:0] passes = gain[6:3] ^ {4{distance[8]}};
  wire [4:0] toggles = {&passes, &passes[2:0], &passes[1:0], passes[0], 1'b1};
  wire stop = rst || !running;

  class_d_clock_gate coarse_gate (.clk, .enable(stop || (slot && target[7:3] != gain[7:3])), .gated(coarse_clk));
  class_d_clock_gate fine_gate (.clk, .enable(stop || (slot && near)), .gated(fine_clk));

  always_ff @(posedge coarse_clk) gain[7:3] <= stop ? 5'd0 : gain[7:3] ^ toggles;
  always_ff @(posedge fine_clk) gain[2:0] <= stop ? 3'd0 : target[2:0];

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
    input  logic        slot,
    input  logic        has_sample,
    input  logic [18:0] sample,
    input  logic [7:0]  gain,
    output logic [19:0] signal,  // 17 fraction bits
    output logic        negative
);
  logic [18:0] sample_q;
  logic [7:0] gain_l;
  logic primed_q, sample_clk, gain_clk;

  class_d_clock_gate sample_gate (.clk, .enable(slot && has_sample), .gated(sample_clk));
  class_d_clock_gate gain_gate (.clk, .enable(phase == 6'd62), .gated(gain_clk));

  always_ff @(posedge sample_clk) sample_q <= sample;
  always_ff @(posedge clk) primed_q <= !rst && (primed_q || (slot && has_sample));
  always_latch if (gain_clk) gain_l = gain;

  wire [3:0] nibble = phase[0] ? gain_l[3:0] : gain_l[7:4];
  wire pulse = primed_q && (!phase[1] ? nibble[3] : !phase[2] ? nibble[2] : !phase[3] ? nibble[1]
      : !phase[4] && nibble[0]);

  assign signal = {20{pulse && !phase[0]}} & {sample_q, 1'b0}
      | {20{pulse && phase[0]}} & {{4{sample_q[18]}}, sample_q[18:3]};
  assign negative = primed_q && sample_q[18];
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
    input  logic        node,
    output logic [8:0]  demand,  // s3 + s4/32 + s5/4, in eighths
    output logic        loud,
    output logic        restart
);
  logic [6:-17] s0_q, s0_d;
  logic [6:-15] s1_q, s1_d;
  logic [6:-12] s2_q, s2_d;
  logic [5:-11] s3_q, s3_d;
  logic [5:-8] s4_q, s4_d;
  logic [6:-6] s5_q, s5_d;
  logic [3:0] in0;
  logic [3:-3] in1;
  logic [3:-12] in2;
  logic [3:-3] in3;
  logic [1:-8] in4;
  logic [5:-3] triple;
  logic [7:0] slow;
  logic fresh_q, s5_clk;

  class_d_adder #(4) feed0 ({signal[19], signal[19:17]}, node ? -4'd1 : 4'd1, in0);
  class_d_adder #(7) feed1 ({s0_q[6], s0_q[6:1]}, node ? -7'd19 : 7'd18, in1);
  class_d_adder #(9) times3 (s3_q[5:-3], {s3_q[5], s3_q[5:-2]}, triple);
  class_d_adder #(16) feed2 (
      {s1_q[6], s1_q[6:-8]}, {node ? -6'd14 : 6'd13, 1'b0, triple[5], ~triple[4:-3]}, in2
  );
  class_d_adder #(7) feed3 ({s2_q[6], s2_q[6:1]}, node ? -7'd15 : 7'd14, in3);
  class_d_adder #(10) feed4 (s3_q[5:-4], ~{{2{s5_q[6]}}, s5_q[6:-1]}, in4);

  class_d_adder #(24) add0 (s0_q, {{3{in0[3]}}, in0, signal[16:0]}, s0_d);
  class_d_adder #(22) add1 (s1_q, {{3{in1[3]}}, in1, s0_q[0:-11]}, s1_d);
  class_d_adder #(19) add2 (s2_q, {{3{in2[3]}}, in2}, s2_d);
  class_d_adder #(17) add3 (s3_q, {{2{in3[3]}}, in3, s2_q[0:-7]}, s3_d);
  class_d_adder #(14) add4 (s4_q, {{4{in4[1]}}, in4}, s4_d);
  class_d_adder #(13) add5 (s5_q, {{5{s4_d[5]}}, s4_d[5:-2]}, s5_d);
  class_d_adder #(8) damp (s5_q[6:-1], {{4{s4_q[5]}}, s4_q[5:2]}, slow);
  class_d_adder #(9) weigh (s3_q[5:-3], {slow[7], slow}, demand);

  // s1 follows the signal, times 54.
  assign loud = s1_q[6] != s1_q[5] || s1_q[6:2] == 5'b00111 || s1_q[6:2] == 5'b11000;

  // A swing of s3 beyond 20 clears the last resonator, which leaves a more stable loop. An overload holds the filter
  // until the next slot near its steady state for 0.7, with the sign of the sample. A stop holds it at 0.
  wire [2:0] swing = s3_q[4:2] ^ {3{s3_q[5]}};
  wire calm = restart || (swing[2] && swing[1:0] != 2'd0);
  wire overload = s0_q[6:4] == 3'b011 || s0_q[6:4] == 3'b100 || s1_q[6:2] == 5'b01111 || s1_q[6:2] == 5'b10000
      || &swing[2:1];
  wire [4:0] start0 = fresh_q ? 5'd0 : negative ? (long_dead ? -5'd8 : -5'd7) : (long_dead ? 5'd8 : 5'd7);
  wire [3:0] start1 = fresh_q ? 4'd0 : negative ? -4'd3 : 4'd3;
  wire [3:0] start2 = fresh_q ? 4'd0 : negative ? (long_dead ? -4'd1 : -4'd2) : (long_dead ? 4'd1 : 4'd2);

  always_ff @(posedge clk) begin
    restart <= !running || (restart ? !slot : overload);
    fresh_q <= !running || (fresh_q && restart);
    s0_q <= restart ? {start0, 19'd0} : s0_d;
    s1_q <= restart ? {start1, 18'd0} : s1_d;
    s2_q <= restart ? {start2, 15'd0} : s2_d;
    s3_q <= restart ? 17'd0 : s3_d;
    s4_q <= calm ? 14'd0 : s4_d;
  end

  class_d_clock_gate s5_gate (.clk, .enable(calm || !skip), .gated(s5_clk));
  always_ff @(posedge s5_clk) s5_q <= calm ? 13'd0 : s5_d;
endmodule

// Flips the bridge when the demand passes a threshold, which falls as the pulse gets longer. The threshold is lower
// for a loud signal, and when the inductor's current is likely to hold the node back in the next dead time.
// During a restart of the filter, the bridge stays on the side of the sample.
module class_d_bridge (
    input  logic       clk,
    input  logic       rst,
    input  logic       running,
    input  logic       long_dead,
    input  logic       sense,
    input  logic [8:0] demand,
    input  logic       loud,
    input  logic       restart,
    input  logic       negative,
    output logic       gate_high,
    output logic       gate_low
);
  logic high_q, first_q, on_q, armed_q, late_q;
  logic [6:0] threshold_q, lower;  // sixteenths
  logic [6:0] allowance;
  logic [8:0] margin;

  class_d_adder #(7) count (threshold_q, 7'h7f, lower);
  class_d_adder #(7) lean ({threshold_q[6], threshold_q[6:1]}, loud ? -7'd16 : 7'd0, allowance);
  class_d_adder #(9) compare (high_q ? demand : ~demand, {{2{allowance[6]}}, allowance}, margin);

  wire stop = rst || !running;
  wire expired = threshold_q[6:4] == 3'b100;
  wire flip = armed_q && on_q && (expired || (restart ? high_q == negative : margin[8]));
  wire late = sense != high_q;

  always_ff @(posedge clk) begin
    high_q <= !stop && (high_q ^ flip);
    first_q <= stop || flip;
    on_q <= !stop && !flip && !(first_q && long_dead);
    armed_q <= on_q;
    late_q <= !stop && (first_q ? late : late_q);
    threshold_q <= first_q ? (late_q ? -7'd4 : 7'd28) : lower;
  end

  assign gate_high = on_q && high_q;
  assign gate_low = on_q && !high_q;
endmodule
