// Every slot is a row of latches that follow their inputs while the slot is empty, so none needs a
// multiplexer or a write enable of its own. That costs power, and half a cycle on their paths.
module axi_lite_bridge (
  input  logic        clk,
  input  logic        rst,
  input  logic        awvalid,
  output logic        awready,
  input  logic [5:0]  awaddr,
  input  logic        wvalid,
  output logic        wready,
  input  logic [15:0] wdata,
  input  logic [1:0]  wstrb,
  output logic        bvalid,
  input  logic        bready,
  output logic [1:0]  bresp,
  input  logic        arvalid,
  output logic        arready,
  input  logic [5:0]  araddr,
  output logic        rvalid,
  input  logic        rready,
  output logic [15:0] rdata,
  output logic [1:0]  rresp,
  output logic [2:0]  psel,
  output logic        penable,
  output logic        pwrite,
  output logic [3:0]  paddr,
  output logic [15:0] pwdata,
  output logic [1:0]  pstrb,
  input  logic        pready,
  input  logic [15:0] prdata,
  input  logic        pslverr
);
  logic [15:0] read_data;
  logic [5:0]  write_address, read_address;
  logic [2:0]  waited_q, waited_d;
  logic [1:0]  strobes, region, response;
  logic [7:0]  control_d;
  logic        busy_q, can_write, can_read, writing, ending, wrote, read;

  assign can_write = !awready && !wready && !bvalid;
  assign can_read  = !arready && !rvalid;
  assign writing   = pwrite ? busy_q || !can_read : !busy_q && can_write;
  assign ending    = penable && (pready || waited_q == 3'b100);
  assign wrote     = writing && (ending || (can_write && &write_address[5:4]));
  assign read      = !writing && (ending || (can_read && &read_address[5:4]));
  assign response  = {!penable || !pready || pslverr, !penable};

  assign {region, paddr} = pwrite ? write_address : read_address;
  assign psel            = {3{busy_q}} & {region[1], region[0], region == '0};
  assign pstrb           = strobes & {2{pwrite}};
  assign rdata           = read_data & {16{!rresp[1]}};

  // A shift register that runs through all eight values, from 000 to 100.
  assign waited_d = !penable ? '0 : {waited_q[1:0], waited_q[2] ^ (waited_q[1] || !waited_q[0])};

  assign control_d = rst ? 8'b111_00_000 : {
    wrote || awready && !awvalid,
    wrote || wready && !wvalid,
    read || arready && !arvalid,
    wrote || bvalid && !bready,
    read || rvalid && !rready,
    (can_write || can_read) && !wrote && !read,
    busy_q && !ending,
    writing
  };

  latch_word #(6) aw (.clk, .en(awready), .d(awaddr), .q(write_address));
  latch_word #(18) w (.clk, .en(wready), .d({wdata, wstrb}), .q({pwdata, strobes}));
  latch_word #(6) ar (.clk, .en(arready), .d(araddr), .q(read_address));
  latch_word #(2) b (.clk, .en(!bvalid), .d(response), .q(bresp));
  latch_word #(18) r (.clk, .en(!rvalid), .d({prdata, response}), .q({read_data, rresp}));

  always_ff @(posedge clk) begin
    {awready, wready, arready, bvalid, rvalid, busy_q, penable, pwrite} <= control_d;
    waited_q                                                            <= waited_d;
  end
endmodule

// Latches that are open in the second half of a cycle in which `en` is high.
module latch_word #(
  parameter int W = 8
) (
  input  logic         clk,
  input  logic         en,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  logic open;

  assign open = !clk && en;
  always_latch if (open) q = d;
endmodule
