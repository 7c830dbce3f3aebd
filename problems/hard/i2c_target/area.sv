// A marker bit in the shifter replaces the counter, and picks the bit to send. Idle is a read frame
// without a marker. The registers are latches that open while a byte is acknowledged, and gated
// clocks replace the hold multiplexers.
module i2c_target (
  input  logic        clk,
  input  logic        rst,
  input  logic        scl,
  input  logic        sda,
  output logic        sda_low,
  output logic [31:0] registers
);
  localparam logic [1:0] ADDRESS = 2'b00, POINTER = 2'b01, READ = 2'b10, WRITE = 2'b11;

  logic [8:0] shift_q;
  logic [7:0] received, zeros;
  logic [6:0] place;
  logic [1:0] frame_q, pointer_q;
  logic       scl_q, sda_q, restart, eighth, ninth, reading, good, goes_on, wants_read, sending;

  always_ff @(posedge clk) {scl_q, sda_q} <= {scl, sda} | {2{rst}};

  // The state changes only at a fall, or else at a START, a STOP or a reset, which restart it.
  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || !(rst || scl_q && (!scl || sda != sda_q));
  assign restart  = rst || scl;

  assign ninth      = shift_q[8];
  assign eighth     = shift_q[7] && !ninth;
  assign received   = ~shift_q[7:0] & {8{!rst}};
  assign reading    = frame_q == READ;
  assign good       = frame_q[1] || (frame_q[0] ? received[6:1] == '0 : received[6:0] == 7'h4b);
  assign goes_on    = reading ? !sda_q : sda_low;
  assign wants_read = reading || frame_q == ADDRESS && received[0];

  // Each fall shifts in the inverse of the last sample, so the one after a START makes the marker.
  // A read frame shifts in zeros.
  always_ff @(posedge step_clk) begin
    shift_q[8:1] <= ~received & {8{!restart && !ninth}};
    shift_q[0]   <= !restart && (ninth ? goes_on : !sda_q && !reading);
  end

  for (genvar i = 0; i < 7; i++) assign place[i] = shift_q[6-i];

  always @* begin
    zeros = 8'd0;
    for (int i = 0; i < 4; i++) zeros = zeros | ~registers[8*i+:8] & {8{pointer_q == 2'(i)}};
  end

  assign sending = ninth ? goes_on && wants_read && zeros[7] : reading && |(zeros[6:0] & place);

  always_ff @(posedge step_clk) sda_low <= !restart && (sending || eighth && good && !reading);

  // A frame that was not acknowledged ends in idle at its ninth fall.
  logic frame_clk;
  assign frame_clk = step_clk || !(restart || ninth);
  always_ff @(posedge frame_clk) begin
    if (restart) frame_q <= rst || sda ? READ : ADDRESS;
    else frame_q <= wants_read || !sda_low ? READ : frame_q == ADDRESS ? POINTER : WRITE;
  end

  logic pointer_clk;
  assign pointer_clk = step_clk || !(rst || !scl && eighth && good && frame_q != ADDRESS);
  always_ff @(posedge pointer_clk) begin
    pointer_q <= rst ? 2'd0 : frame_q[1] ? pointer_q + 2'd1 : {received[0], sda_q};
  end

  // The byte waits in the shifter from the eighth fall to the ninth, and the pointer has already
  // advanced. A reset opens all the latches to zeros.
  logic open;
  assign open = !clk && (rst || ninth && frame_q == WRITE);

  for (genvar i = 0; i < 4; i++) begin : g_register
    logic [7:0] value_l;
    logic       chosen;

    assign chosen = open && (rst || pointer_q == 2'(i + 1));
    always_latch if (chosen) value_l = received;
    assign registers[8*i+:8] = value_l;
  end
endmodule
