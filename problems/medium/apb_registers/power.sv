// Other peripherals' traffic stops at the door: the data, the selects and the clock move only when
// this one is accessed. SCRATCH is latches, and the rest has a clock gate for each byte.
module apb_registers (
  input  logic        clk,
  input  logic        rst,
  input  logic        psel,
  input  logic        penable,
  input  logic        pwrite,
  input  logic [2:0]  paddr,
  input  logic [15:0] pwdata,
  input  logic [1:0]  pstrb,
  output logic [15:0] prdata,
  output logic        pslverr,
  output logic [15:0] mode,
  output logic [15:0] pins
);
  localparam logic [15:0] ResetMode = 16'h00c3;

  logic [15:0] scratch_n, data_n;
  logic [3:0]  read;
  logic [2:0]  address;
  logic        locked_q, access, write, one, keep;

  assign access  = psel && penable;
  assign write   = access && pwrite && !rst;
  assign address = paddr & {3{access}};
  assign data_n  = ~(pwdata & {16{write}});
  assign read    = 4'(access && !pwrite) << address[1:0];
  assign pslverr = address[2] ? address[1] || !pwrite : write && address[1:0] == 2'd0 && locked_q;
  assign prdata  = (mode & {16{read[0]}}) | (pins & {16{read[1]}}) | (~scratch_n & {16{read[2]}})
                 | 16'(locked_q && read[3]);

  assign one  = !(address[2] && address[0]);
  assign keep = write && address[2];

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic write_clk, lock_clk;

  assign write_clk = clk || !(rst || write);
  assign lock_clk  = write_clk || !(rst || (pstrb[0] && address == 3'd3));

  always_ff @(posedge lock_clk) locked_q <= !rst && (locked_q || ~data_n[7:0] == 8'ha5);

  for (genvar i = 0; i < 2; i++) begin : g_lane
    logic [7:0] mode_q, pins_q, scratch_n_l, data;
    logic       open;

    assign data = ~data_n[8*i+:8];
    assign open = !write_clk && (pstrb[i] && address == 3'd2);

    logic mode_clk, pins_clk;

    assign mode_clk = write_clk || !(rst || (pstrb[i] && address == 3'd0 && !locked_q));
    assign pins_clk = write_clk
                   || !(rst || (pstrb[i] && !address[1] && (address[2] || address[0])));

    always_latch if (open) scratch_n_l = ~data;
    always_ff @(posedge mode_clk) mode_q <= data | (ResetMode[8*i+:8] & {8{rst}});
    always_ff @(posedge pins_clk) pins_q <= (data & {8{one}}) | (~data & pins_q & {8{keep}});

    assign {mode[8*i+:8], pins[8*i+:8], scratch_n[8*i+:8]} = {mode_q, pins_q, scratch_n_l};
  end
endmodule
