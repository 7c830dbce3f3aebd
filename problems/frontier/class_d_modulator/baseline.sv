// A self-oscillating modulator. A sixth-order filter integrates the difference between the
// interpolated signal and the sensed bridge node, so the errors of dead time are shaped too.
// The bridge flips when a weighted sum of the filter's states crosses a threshold. The weights
// and the threshold follow the signal's level, and were found by numerical search.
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
  logic running, long_dead;
  logic [7:0] gain;
  logic signed [20:0] scaled;
  logic signed [19:0] signal;
  logic signed [15:0] demand;
  logic signed [4:0] level;
  logic [3:0] square;
  logic signed [4:0] lean;
  logic high, stuck;

  always_ff @(posedge clk) begin
    if (rst) phase_q <= 6'd0;
    else phase_q <= phase_q + 6'd1;
  end

  assign s_axis_tready = phase_q == 6'd63;

  class_d_registers registers (
      .clk, .rst, .psel, .penable, .pwrite, .paddr, .pwdata, .prdata, .fault,
      .slot(s_axis_tready), .has_sample(s_axis_tvalid), .running, .long_dead, .gain
  );

  class_d_volume volume (
      .clk, .rst, .slot(s_axis_tready), .has_sample(s_axis_tvalid),
      .sample(s_axis_tdata[23:4]), .gain, .scaled
  );

  class_d_interpolator interpolator (
      .clk, .rst, .load(phase_q == 6'd8), .scaled, .signal
  );

  // The level in sixteenths, its square, and the level as seen from the side that is on.
  logic signed [9:0] level_squared;
  always_ff @(posedge clk) level <= signal[19:15];
  assign level_squared = level * (level + 10'sd1);
  assign square = level_squared[7:4];
  assign lean = high ? level : ~level;

  class_d_loop_filter loop_filter (
      .clk, .running, .signal, .sense, .stuck, .square, .lean, .demand
  );

  class_d_bridge bridge (
      .clk, .rst, .running, .long_dead, .sense, .demand, .square, .lean,
      .high, .stuck, .gate_high, .gate_low
  );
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

  wire write = psel && penable && pwrite;
  wire [7:0] target = mute_q ? 8'd0 : volume_q;
  wire rising = target > gain;
  wire [7:0] distance = rising ? target - gain : gain - target;
  wire [7:0] stride = distance[7:3] != 5'd0 ? 8'd8 : distance;

  assign running = enable_q && !fault_q;

  always_ff @(posedge clk) begin
    if (rst) begin
      enable_q <= 1'b0;
      mute_q <= 1'b0;
      long_dead <= 1'b0;
      volume_q <= 8'd128;
      underrun_q <= 1'b0;
      fault_q <= 1'b0;
    end else begin
      if (write) begin
        if (paddr == CONTROL) {long_dead, mute_q, enable_q} <= pwdata[2:0];
        if (paddr == VOLUME) volume_q <= pwdata;
        if (paddr == STATUS && pwdata[0]) underrun_q <= 1'b0;
        if (paddr == STATUS && pwdata[1]) fault_q <= 1'b0;
      end
      if (slot && !has_sample) underrun_q <= 1'b1;
      if (fault) fault_q <= 1'b1;
    end

    if (rst || !running) gain <= 8'd0;
    else if (slot) gain <= rising ? gain + stride : gain - stride;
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

// Multiplies by the gain, one bit a cycle. `scaled` is valid in the ninth cycle after a slot.
// From here on, 2^19 stands for full modulation.
module class_d_volume (
    input  logic               clk,
    input  logic               rst,
    input  logic               slot,
    input  logic               has_sample,
    input  logic signed [19:0] sample,
    input  logic        [7:0]  gain,
    output logic signed [20:0] scaled
);
  logic signed [19:0] sample_q;
  logic [7:0] bits_q;

  wire signed [20:0] addend = bits_q[0] ? 21'(sample_q) : 21'sd0;

  always_ff @(posedge clk) begin
    if (rst) sample_q <= 20'sd0;
    else if (slot && has_sample) sample_q <= sample;

    if (rst || slot) begin
      bits_q <= rst ? 8'd0 : gain;
      scaled <= 21'sd0;
    end else begin
      bits_q <= bits_q >> 1;
      scaled <= (scaled >>> 1) + addend;
    end
  end
endmodule

// Draws straight lines between samples. A two-tap filter first makes up for their droop.
module class_d_interpolator (
    input  logic               clk,
    input  logic               rst,
    input  logic               load,
    input  logic signed [20:0] scaled,
    output logic signed [19:0] signal
);
  logic signed [20:0] previous_q, slope_q;
  logic signed [19:0] corner_q, corner_d;
  logic signed [25:0] line_q;
  logic signed [23:0] change, boosted;

  always_ff @(posedge clk) begin
    if (rst) begin
      previous_q <= 21'sd0;
      corner_q <= 20'sd0;
      slope_q <= 21'sd0;
      line_q <= 26'sd0;
    end else begin
      line_q <= line_q + 26'(slope_q);
      if (load) begin
        change = 24'(scaled) - 24'(previous_q);
        boosted = 24'(scaled) + ((change * 24'sd3) >>> 4);
        if (boosted[23:19] == {5{boosted[23]}}) corner_d = boosted[19:0];
        else corner_d = {boosted[23], {19{!boosted[23]}}};
        previous_q <= scaled;
        corner_q <= corner_d;
        slope_q <= 21'(corner_d) - 21'(corner_q);
      end
    end
  end

  assign signal = line_q[25:6];
endmodule

// A value that follows the signal: BASE + (SQUARE * square + LEAN * lean) / 16.
module class_d_schedule #(
    parameter int BASE = 0,
    parameter int SQUARE = 0,
    parameter int LEAN = 0
) (
    input  logic               clk,
    input  logic        [3:0]  square,
    input  logic signed [4:0]  lean,
    output logic signed [10:0] value
);
  wire signed [14:0] sixteenths =
      15'(16 * BASE) + 15'(SQUARE) * $signed({11'd0, square}) + 15'(LEAN) * 15'(lean);

  always_ff @(posedge clk) value <= sixteenths[14:4];
endmodule

// Three resonators in a chain, at 4.7, 13 and 19 kHz. After an overload the filter falls back
// to its first integrator for a while, which is stable at any level.
module class_d_loop_filter (
    input  logic               clk,
    input  logic               running,
    input  logic signed [19:0] signal,
    input  logic               sense,
    input  logic               stuck,
    input  logic        [3:0]  square,
    input  logic signed [4:0]  lean,
    output logic signed [15:0] demand
);
  logic signed [27:0] s0_q, s1_q, s2_q, s3_q, s4_q, s5_q;
  logic signed [10:0] w1, w2, w3, w4, w5;
  logic signed [22:0] weighted;
  logic [6:0] fallback_q;
  logic overflow;

  class_d_schedule #(318, 90, 63) weight1 (.clk, .square, .lean, .value(w1));
  class_d_schedule #(217, -120, -14) weight2 (.clk, .square, .lean, .value(w2));
  class_d_schedule #(403, -125, -23) weight3 (.clk, .square, .lean, .value(w3));
  class_d_schedule #(120, -114, 14) weight4 (.clk, .square, .lean, .value(w4));
  class_d_schedule #(127, -93, -4) weight5 (.clk, .square, .lean, .value(w5));

  always @* begin
    weighted = w1 * $signed(s1_q[26:15]) + w2 * $signed(s2_q[26:15]) + w3 * $signed(s3_q[26:16])
        + w4 * $signed(s4_q[26:17]) + w5 * $signed(s5_q[26:18]);
    demand = 16'($signed(s0_q[26:15])) + weighted[22:7];
  end

  always_ff @(posedge clk) begin
    overflow = s1_q[27] != s1_q[26] || s2_q[27] != s2_q[26] || s3_q[27] != s3_q[26]
        || s4_q[27] != s4_q[26] || s5_q[27] != s5_q[26];

    if (!running || stuck || overflow) begin
      s0_q <= 28'sd0;
      fallback_q <= 7'd127;
    end else begin
      s0_q <= s0_q + signal + (sense ? -28'sd524288 : 28'sd524288) - 28'((s1_q * 30'sd3) >>> 13);
      if (fallback_q != 7'd0) fallback_q <= fallback_q - 7'd1;
    end

    if (fallback_q != 7'd0) begin
      s1_q <= 28'sd0;
      s2_q <= 28'sd0;
      s3_q <= 28'sd0;
      s4_q <= 28'sd0;
      s5_q <= 28'sd0;
    end else begin
      s1_q <= s1_q + (s0_q >>> 4);
      s2_q <= s2_q + (s1_q >>> 4) - 28'((s3_q * 30'sd3) >>> 10);
      s3_q <= s3_q + (s2_q >>> 4);
      s4_q <= s4_q + (s3_q >>> 4) - 28'((s5_q * 30'sd3) >>> 9);
      s5_q <= s5_q + (s4_q >>> 4);
    end
  end
endmodule

// Decides when to flip, and times the gates.
module class_d_bridge (
    input  logic               clk,
    input  logic               rst,
    input  logic               running,
    input  logic               long_dead,
    input  logic               sense,
    input  logic signed [15:0] demand,
    input  logic        [3:0]  square,
    input  logic signed [4:0]  lean,
    output logic               high,
    output logic               stuck,
    output logic               gate_high,
    output logic               gate_low
);
  // Cycles since the last flip. The dead time comes first.
  logic [6:0] age_q;
  // For each side, whether the current held the node back in the last dead time before it.
  logic [1:0] late_q;
  logic signed [10:0] hysteresis;
  logic signed [15:0] margin;
  logic flip;

  class_d_schedule #(35, -42, 90) threshold (.clk, .square, .lean, .value(hysteresis));

  wire [6:0] dead = long_dead ? 7'd2 : 7'd1;
  assign stuck = age_q == 7'd127;

  always_ff @(posedge clk) begin
    margin = (high ? demand : -demand) + 16'(hysteresis) - 16'(age_q);
    if (late_q[!high]) margin = margin - 16'sd10;
    flip = stuck || (margin[15] && age_q > dead);

    if (rst || !running) begin
      high <= 1'b0;
      age_q <= 7'd0;
      late_q <= 2'b00;
      gate_high <= 1'b0;
      gate_low <= 1'b0;
    end else if (flip) begin
      high <= !high;
      age_q <= 7'd0;
      gate_high <= 1'b0;
      gate_low <= 1'b0;
    end else begin
      age_q <= age_q + 7'd1;
      if (age_q == 7'd0) late_q[high] <= sense != high;
      if (age_q + 7'd1 == dead) begin
        gate_high <= high;
        gate_low <= !high;
      end
    end
  end
endmodule
